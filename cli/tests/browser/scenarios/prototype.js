// The prototype of the library.
import assert from "node:assert/strict";

/** @import { Reader } from "../reader.js" */

/** @param {Reader} reader */
export async function library(reader) {
  const [offered, fields] = [() => reader.texts(".choices a[href]"), () => reader.table("label", "span, output")];
  assert.deepEqual(await offered(), ["Register", "Log in"]);
  await reader.follow(".use-case", "Register");
  await reader.page.type("[name=name]", "Ann <b>&#");
  await reader.click("[name=newsletter]");
  await reader.reload();
  assert.equal(await reader.value("name"), "Ann <b>&#");
  await reader.follow(".choice", "no");
  const member = [["name", "Ann <b>&#"], ["email", "‹email›"], ["number", "‹number›"], ["newsletter", "false"]];
  assert.deepEqual(await fields(), member);
  await reader.back();
  assert.equal(await reader.value("name"), "Ann <b>&#");
  await reader.follow(".choice", "yes");
  assert.deepEqual([await fields(), await offered()], [[], ["Finish"]]);
  await reader.follow(".choice");

  await reader.follow(".use-case", "Log in");
  assert.equal(await reader.value("number"), "");
  await reader.page.type("[name=password]", "secret");
  await reader.follow(".choice", "yes");
  assert.doesNotMatch(await reader.page.evaluate(() => location.href), /secret|Ann/);
  await reader.follow(".choice");
  const members = ["Borrow a book", "Return or renew", "Donate a book", "Leave"];
  assert.deepEqual(await offered(), members);
  await reader.reload();
  assert.deepEqual([await offered(), await reader.texts("[data-label]")], [members, ["LoggedIn", "member is bound"]]);
  await reader.follow("#reset");
  assert.deepEqual(await offered(), ["Register", "Log in"]);
  await reader.back();
  assert.deepEqual(await offered(), members);

  await reader.follow(".use-case", "Borrow a book");
  await reader.page.select("[name=medium]", "Audio");
  await reader.follow(".choice", "book is unbound");
  assert.deepEqual([await reader.text("h1"), await fields()], ["say that there is no such book", []]);
  await reader.back();
  assert.equal(await reader.value("medium"), "Audio");
}
