// Written by `forewarn install pi`, which also updates it. It tells the agent which
// decisions govern a file. Without forewarn on this machine it does nothing.
import { spawnSync } from "node:child_process";
import type { ExtensionAPI, ExtensionContext } from "@mariozechner/pi-coding-agent";

const PROGRAM = "forewarn";
const CHANNELS = ["start", "prompt", "after-tool", "interrupt", "turn-end"];
const LOADS = [{ places: ["AGENTS.md", "CLAUDE.md"] }];
const KINDS: Record<string, string> = { read: "read", edit: "write", write: "write", bash: "bash" };

/** Whatever goes wrong, the answer is silence: a hook must never break an edit. */
function ask(event: object, channels: string[]): { action?: string; text?: string } {
  try {
    const capabilities = { channels, batches: "marked", loads: LOADS };
    const input = JSON.stringify({ version: 1, host: "pi", capabilities, ...event });
    const options = { input, encoding: "utf8", timeout: 15_000, windowsHide: true } as const;
    return JSON.parse(spawnSync(PROGRAM, ["hook"], options).stdout) ?? {};
  } catch {
    return {};
  }
}

function tell(event: string, context: ExtensionContext, more = {}) {
  const session = context.sessionManager.getSessionId();
  return ask(
    { event, session, cwd: context.cwd, ...more },
    context.hasUI ? [...CHANNELS, "ask"] : CHANNELS,
  );
}

function use(call: { toolName: string; toolCallId: string; input: object }) {
  const { toolName: name, toolCallId: id } = call;
  const input: { path?: unknown } = { ...call.input };
  // Pi's own file tools drop the `@` with which a prompt names a file.
  if (KINDS[name] && typeof input.path === "string") input.path = input.path.replace(/^@/, "");
  return { tool: { kind: KINDS[name] ?? "other", name, id, input } };
}

export default function forewarn(pi: ExtensionAPI): void {
  const note = (content: string) => ({ customType: "forewarn", content, display: false });
  let greeting: string | undefined;
  pi.on("session_start", (_, context) => {
    greeting = tell("start", context).text;
  });
  pi.on("before_agent_start", ({ prompt }, context) => {
    const text = [greeting, tell("prompt", context, { prompt }).text].filter(Boolean).join("\n\n");
    greeting = undefined;
    return text ? { message: note(text) } : undefined;
  });
  pi.on("turn_start", (_, context) => void tell("batch-end", context));
  pi.on("tool_call", async (call, context) => {
    const { action, text = "" } = tell("before-tool", context, use(call));
    const isDeclined = action === "ask" && !(await context.ui.confirm("Allow this?", text));
    return action === "interrupt" || isDeclined ? { block: true, reason: text } : undefined;
  });
  pi.on("tool_result", (call, context) => {
    // A command may write and then fail; an edit that failed wrote nothing.
    if (call.isError && call.toolName !== "bash") return;
    const { text } = tell("after-tool", context, use(call));
    return text ? { content: [...call.content, { type: "text", text }] } : undefined;
  });
  pi.on("session_compact", (_, context) => void tell("forget", context));
  pi.on("message_end", ({ message }, context) => {
    if (message.role !== "assistant" || message.stopReason !== "stop") return;
    if (message.content.some((part) => part.type === "toolCall")) return;
    const { text } = tell("turn-end", context);
    if (text) pi.sendMessage(note(text), { deliverAs: "followUp", triggerTurn: true });
  });
}
