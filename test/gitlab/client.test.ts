import { expect, it } from "vitest";
import { downloadPicture } from "../../shared/connector/fetch.ts";
import { Client } from "../../shared/gitlab/client.ts";
import { httpServer, sendJson } from "../support/http.ts";

const clientAt = (url) => new Client({ ports: { clock: Date }, config: { gitlab: { url } } }, "t");

it("reads a list to its end, though GitLab has hidden whole pages of it", async () => {
  const pages = [[], ["a"], [], ["b"]];
  const server = await httpServer(({ url }, response) => {
    const page = Number(/\bpage=(\d+)/.exec(url)?.[1] ?? 1);
    if (page < pages.length) {
      response.setHeader("x-next-page", page + 1);
      response.setHeader("link", `<${server.url}/?page=${page + 1}>; rel="next"`);
    }
    sendJson(response, pages[page - 1]);
  });

  expect(await clientAt(server.url).issueNotes.all(1, 2)).toEqual(["a", "b"]);
});

it("encodes a nested project and a branch once each, below a sub-path", async () => {
  const server = await httpServer(({ url }, response) => sendJson(response, { url }));

  expect(await clientAt(`${server.url}/git`).branches.show("a/b/c", "rel/1#%")).toEqual({
    url: "/git/api/v4/projects/a%2Fb%2Fc/repository/branches/rel%2F1%23%25",
  });
});

it("does not quote a token that no header can hold, when it fetches a picture", async () => {
  const server = await httpServer((_, response) => response.end());
  const headers = { authorization: "Bearer glpat-one\nglpat-two" };
  const { message } = await downloadPicture("GitLab", server.url, { headers }).catch((e) => e);

  expect(message).toContain("a line break");
  expect(message).not.toContain("glpat");
});
