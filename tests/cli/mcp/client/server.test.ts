// Drives `forewarn mcp` with the official client, which holds each result to its output schema.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { type TestContext, test } from "node:test";
import { Client, type VersionNegotiationMode } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";

interface Decision {
  id: string;
  text: string;
  status: string;
}

interface Answer {
  decision?: Decision;
  decisions?: Decision[];
  flags?: { path: string }[];
}

async function connect(context: TestContext, mode: VersionNegotiationMode): Promise<Client> {
  const command = process.env.FOREWARN_BIN ?? assert.fail("set FOREWARN_BIN");
  const home = mkdtempSync(join(tmpdir(), "forewarn-"));
  const cwd = join(home, "repo");
  const env = { PATH: process.env.PATH ?? "", HOME: home, GIT_CONFIG_NOSYSTEM: "1" };
  mkdirSync(join(cwd, "src"), { recursive: true });
  writeFileSync(join(home, ".gitconfig"), "[user]\nname = You\nemail = you@example.com\n");
  writeFileSync(join(cwd, "src/auth.ts"), "jwt\n");
  for (const args of ["init --quiet", "add --all", "commit --quiet --message=Start"]) {
    execFileSync("git", args.split(" "), { cwd, env });
  }
  const client = new Client({ name: "test", version: "0" }, { versionNegotiation: { mode } });
  context.after(async () => {
    await client.close();
    rmSync(home, { recursive: true });
  });
  await client.connect(new StdioClientTransport({ command, args: ["mcp"], cwd, env }));
  return client;
}

async function call(client: Client, name: string, args: Record<string, unknown>): Promise<Answer> {
  const result = await client.callTool({ name, arguments: args });
  assert.notEqual(result.isError, true, JSON.stringify(result.content));
  return result.structuredContent as Answer;
}

const modes: VersionNegotiationMode[] = ["legacy", { pin: "2026-07-28" }];

for (const mode of modes) {
  test(`a decision is made, reversed and validated (${JSON.stringify(mode)})`, async (context) => {
    const client = await connect(context, mode);
    assert.match(client.getInstructions() ?? "", /Call `governing`/);
    const { tools } = await client.listTools();
    assert.equal(tools.filter((tool) => tool.outputSchema).length, 9);

    const file = "src/auth.ts";
    const old = await call(client, "decide", { decision: "Use JWT", scope: ["src/"] });
    assert.equal(old.decision?.status, "active");
    await call(client, "reverse", { decision_ref: old.decision?.id, decision: "Use cookies" });
    for (const [name, args] of Object.entries({ governing: { file }, list_decisions: {} })) {
      const { decisions } = await call(client, name, args);
      assert.deepEqual(
        decisions?.map((decision) => decision.text),
        ["Use cookies"],
      );
    }
    assert.equal((await call(client, "stale", {})).flags?.[0]?.path, file);
    await call(client, "validate", { decision_ref: "cookies", file });
    assert.deepEqual((await call(client, "stale", {})).flags, []);
  });

  test(`a failed call does not end the session (${JSON.stringify(mode)})`, async (context) => {
    const client = await connect(context, mode);
    await assert.rejects(client.callTool({ name: "ratify" }), /no tool named ratify/);
    const result = await client.callTool({ name: "governing", arguments: { file: "../outside" } });
    assert.equal(result.isError, true);
    assert.deepEqual((await call(client, "list_decisions", {})).decisions, []);
  });
}
