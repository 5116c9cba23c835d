// Written by `forewarn install opencode`, which also updates it. It tells the agent which
// decisions govern a file. Without forewarn on this machine it does nothing.
import { spawnSync } from "node:child_process";
import { resolve } from "node:path";
import type { Plugin } from "@opencode-ai/plugin";

const PROGRAM = "forewarn";
const CHANNELS = ["start", "prompt", "after-tool", "interrupt", "turn-end"];
const LOADS = [{ places: ["AGENTS.md", "CLAUDE.md"], on: ["read"] }];
const KINDS: Record<string, string> = {
  read: "read",
  edit: "write",
  multiedit: "write",
  write: "write",
  apply_patch: "patch",
  bash: "shell",
};
/** These ask the model while the session's own agent is still answering. */
const SIDE_AGENTS = ["title", "summary", "compaction"];

/** Whatever goes wrong, the answer is silence: a hook must never break an edit. */
function ask(event: object): { action?: string; text?: string } {
  try {
    const capabilities = { channels: CHANNELS, batches: "marked", loads: LOADS };
    const input = JSON.stringify({ version: 1, host: "opencode", capabilities, ...event });
    const options = { input, encoding: "utf8", timeout: 15_000, windowsHide: true } as const;
    return JSON.parse(spawnSync(PROGRAM, ["hook"], options).stdout) ?? {};
  } catch {
    return {};
  }
}

export const Forewarn: Plugin = async ({ client, directory }) => {
  const greeted = new Set<string>();
  /** The agent and model of each session whose turn is under way, and was not aborted. */
  const turns = new Map<
    string,
    { agent: string; model: { providerID: string; modelID: string } }
  >();
  /** For each subagent's session, the one that the user talks to. */
  const roots = new Map<string, string>();
  const tell = (event: string, id: string, more = {}) => {
    const who = roots.has(id) ? { session: roots.get(id), agent: id } : { session: id };
    return ask({ event, ...who, cwd: directory, ...more });
  };
  const use = (call: { tool: string; callID: string }, input: { workdir?: string }) => ({
    cwd: resolve(directory, typeof input?.workdir === "string" ? input.workdir : ""),
    tool: { kind: KINDS[call.tool] ?? "other", name: call.tool, id: call.callID, input },
  });
  return {
    "chat.message": async ({ sessionID }, { message, parts }) => {
      const typed = parts.flatMap((part) =>
        part.type === "text" && !part.synthetic ? [part.text] : [],
      );
      const start = greeted.has(sessionID) ? {} : tell("start", sessionID);
      const prompt = tell("prompt", sessionID, { prompt: typed.join("\n") });
      greeted.add(sessionID);
      // A subagent's parent has gone on by the time that it is idle.
      if (!roots.has(sessionID))
        turns.set(sessionID, { agent: message.agent, model: message.model });
      const text = [start.text, prompt.text].filter(Boolean).join("\n\n");
      if (text) {
        const id = `${parts.at(-1)?.id ?? `prt_${message.id}`}f`;
        parts.push({ id, sessionID, messageID: message.id, type: "text", text, synthetic: true });
      }
    },
    "chat.params": async ({ sessionID, agent }) => {
      if (!SIDE_AGENTS.includes(agent)) tell("batch-end", sessionID);
    },
    "tool.execute.before": async (call, { args }) => {
      const { action, text } = tell("before-tool", call.sessionID, use(call, args));
      if (action === "interrupt") throw new Error(text);
    },
    "tool.execute.after": async (call, result) => {
      const { text } = tell("after-tool", call.sessionID, use(call, call.args));
      if (!text) return;
      // An MCP tool's result is still the server's own.
      if ("content" in result && Array.isArray(result.content))
        result.content.push({ type: "text", text });
      else result.output += `\n\n${text}`;
    },
    event: async ({ event }) => {
      if (event.type === "session.created") {
        const { id, parentID } = event.properties.info;
        if (parentID) roots.set(id, roots.get(parentID) ?? parentID);
      }
      if (event.type === "session.compacted") tell("forget", event.properties.sessionID);
      if (event.type === "session.error") turns.delete(event.properties.sessionID ?? "");
      if (event.type !== "session.idle") return;
      const id = event.properties.sessionID;
      const turn = turns.get(id);
      const text = turns.delete(id) && tell("turn-end", id).text;
      if (!text) return;
      const body = { ...turn, parts: [{ type: "text" as const, text }] };
      await client.session.promptAsync({ path: { id }, body }).catch(() => {});
    },
  };
};
