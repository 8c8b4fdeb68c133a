// Drives `magpie-tui mcp` with the official client, and prints what it saw. tests/binary/mcp/real.rs judges that.
//
// Usage: node real-mcp-client.cjs PROGRAM
const { Client } = require("@modelcontextprotocol/sdk/client/index.js");
const { StdioClientTransport } = require("@modelcontextprotocol/sdk/client/stdio.js");
const { ErrorCode } = require("@modelcontextprotocol/sdk/types.js");

async function main(command) {
  const client = new Client({ name: "real-mcp-client", version: "1" });
  const [progress, protocolErrors] = [[], []];
  client.onerror = (error) => protocolErrors.push(error.message);
  await client.connect(new StdioClientTransport({ command, args: ["mcp"], env: process.env }));
  const raw = (name, args, options) => client.callTool({ name, arguments: args }, undefined, options);
  const call = async (...request) => JSON.parse((await raw(...request)).content[0].text);

  const { tools } = await client.listTools();
  const impatient = await raw("review", {}, { timeout: 2000 }).catch((error) => ErrorCode[error.code]);
  // One seat stays silent for longer than this, so only the heartbeat keeps the call alive.
  const patient = { timeout: 8000, resetTimeoutOnProgress: true, onprogress: ({ message }) => progress.push(message) };
  const { session } = await call("review", { wait_seconds: 0 });
  const { verdict, untrusted } = await call("follow_review", { session }, patient);
  const finding = untrusted.findings[0].id;
  const seen = {
    server: client.getServerVersion().name,
    tools: tools.map(({ name }) => name),
    impatient,
    heardOfTheQuickSeat: progress.some((message) => message.includes("1 of 2 seats finished")),
    verdict,
    line: (await call("read_finding", { session, finding })).untrusted.finding.line,
    answer: (await call("ask_about_finding", { session, finding, question: "Is it so for zero" })).untrusted.answer,
    refused: (await raw("review", { post: true })).isError,
    protocolErrors,
  };
  await client.close();
  console.log(JSON.stringify(seen));
}

main(process.argv[2]);
