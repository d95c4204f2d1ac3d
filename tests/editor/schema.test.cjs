// Tries the job schema in the JSON engine of VS Code, which many other editors use too.

const assert = require("node:assert/strict");
const fs = require("node:fs");
const path = require("node:path");
const { test } = require("node:test");
const { getLanguageService, TextDocument } = require("vscode-json-languageservice");

const schema = require("../../schema/job.schema.json");
const service = getLanguageService({});
service.configure({ schemas: [{ uri: "file:///job.schema.json", fileMatch: ["*.json"], schema }] });

const job = (name) => fs.readFileSync(path.join(__dirname, "jobs", name), "utf8");

function open(text) {
  const document = TextDocument.create("file:///job.json", "json", 1, text);
  return [document, service.parseJSONDocument(document)];
}

/** The text under each squiggle. */
async function flagged(text) {
  const [document, tree] = open(text);
  return (await service.doValidation(document, tree)).map(({ range }) => document.getText(range));
}

/** Asks the service about the place marked `|`. */
function ask(question, text) {
  const [document, tree] = open(text.replace("|", ""));
  return service[question](document, document.positionAt(text.indexOf("|")), tree);
}

const offered = async (text) => (await ask("doComplete", text)).items.map(({ label }) => label);
const step = (category, type, keys) =>
  `{"steps": [{"category": "${category}", "stepType": "${type}", "parameter": {${keys}}}]}`;

for (const name of fs.readdirSync(path.join(__dirname, "jobs"))) {
  test(`${name} raises nothing`, async () => assert.deepEqual(await flagged(job(name)), []));
}

test("a slip is flagged where it is", async () => {
  const slips = [
    ["download.json", '"skipHeader"', '"skipHeadr"'],
    ["download.json", '"GZIP"', '"rar"'],
    ["download.json", '"100"', "-3"],
    ["download.json", '"100"', '"many"'],
    ["download.json", '"Long"', '"lnog"'],
    ["download.json", '"httpfile"', '"ftp"'],
    ["export.json", '"envType"', '"envTyp"'],
    ["classic.json", '"sliceRecordCount"', '"sliceCount"'],
  ];
  for (const [name, right, wrong] of slips) {
    assert.deepEqual(await flagged(job(name).replace(right, wrong)), [wrong]);
  }
});

test("a step is offered its own keys", async () => {
  const reader = await offered(step("reader", "httpfile", "|"));
  assert.ok(reader.includes("fileName") && reader.includes("skipHeader"));
  assert.ok(!["batchSize", "sliceRecordCount", "envType"].some((key) => reader.includes(key)));
  const writer = await offered(step("writer", "restapi", "|"));
  assert.ok(writer.includes("batchSize") && !writer.includes("pagination"));
});

test("a choice is offered its values", async () => {
  const texts = (labels) => labels.filter((label) => label.startsWith('"')).sort();
  assert.deepEqual(texts(await offered(step("reader", "txtfile", '"compress": |'))), ['"bzip2"', '"gzip"', '"zip"']);
  const types = await offered('{"steps": [{"category": "writer", "stepType": |}]}');
  assert.deepEqual(texts(types), ['"restapi"', '"stream"', '"txtfile"']);
});

test("hovering over a key explains it", async () => {
  const hover = async (text) => (await ask("doHover", text)).contents.join();
  assert.match(await hover(step("writer", "restapi", '"batch|Size": 1')), /most records/);
  assert.match(await hover(step("reader", "txtfile", '"comp|ress": "zip"')), /compressed/);
  assert.match(await hover(step("reader", "txtfile", '"column": [{"ind|ex": 0}]')), /position/);
});
