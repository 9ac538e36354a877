import { describe, expect, it } from "vitest";
import { probe, reached } from "./probe.js";

const EXPRESS = 'import express from "express";\nconst app = express();\n';
const HONO = 'import { Hono } from "hono";\nconst app = new Hono();\n';
const FASTAPI = "from fastapi import FastAPI, Depends, Request\napp = FastAPI()\n";
const FLASK = "from flask import Flask, request, g\napp = Flask(__name__)\n";

describe("HTTP handlers", () => {
  it.each([
    [
      "Node",
      'import http from "node:http";\nhttp.createServer((req, res) => { sink(req.url); sink(req.socket.localPort); req.on("data", (chunk) => sink(chunk)); });',
      ["raw", "none", "raw"],
    ],
    [
      "Express",
      `${EXPRESS}app.post("/a", auth, (req, res) => { sink(req.body.a); sink(req.get("x")); sink(req.user.id); sink(res.locals.a); });`,
      ["raw", "raw", "none", "none"],
    ],
    ["an Express route chain", `${EXPRESS}app.route("/a").get((req) => sink(req.query.a));`, ["raw"]],
    [
      "a router that is passed in",
      'export default (router) => router.get("/a", (req) => sink(req.params.a));',
      ["raw"],
    ],
    ["a client's callback", 'import api from "request";\napi.get("/a", (reply) => sink(reply.body));', []],
    [
      "Fastify",
      'import Fastify from "fastify";\nconst app = Fastify();\napp.route({ method: "GET", url: "/a", schema: { querystring: { type: "object", properties: { n: { type: "integer" } } } }, handler: (request) => { sink(request.query.n); sink(request.body.n); } });',
      ["number", "raw"],
    ],
    [
      "Hono",
      `${HONO}app.get("/a", async (c) => { sink(c.req.param("a")); sink((await c.req.json()).a); sink(c.env.ROOT); sink(c.get("user")); });`,
      ["raw", "raw", "none", "none"],
    ],
    [
      "Hono's validator",
      `${HONO}import { zValidator } from "@hono/zod-validator";\nimport { z } from "zod";\napp.post("/a", zValidator("json", z.object({ n: z.number() })), (c) => sink(c.req.valid("json").n));`,
      ["number"],
    ],
  ])("%s", async (_, code, expected) => {
    expect(await reached({ "main.ts": code })).toEqual(expected);
  });

  it.each([
    [
      "FastAPI",
      `${FASTAPI}@app.get("/a/{name}/{rest:path}")\ndef a(name: str, rest: str, n: int, user = Depends(current)):\n    sink(name)\n    sink(rest)\n    sink(n)\n    sink(user)`,
      ["matches", "raw", "number", "none"],
    ],
    [
      "FastAPI's request",
      `${FASTAPI}@app.post("/a")\nasync def a(request: Request):\n    sink((await request.json())["a"])\n    sink(request.state.user)`,
      ["raw", "none"],
    ],
    [
      "Flask",
      `${FLASK}@app.route("/a/<int:n>/<path:rest>")\ndef a(n, rest: int):\n    sink(n)\n    sink(rest)\n    sink(request.args.get("a"))\n    sink(request.get_json()["a"])\n    sink(g.user)`,
      ["number", "raw", "raw", "raw", "none"],
    ],
  ])("%s", async (_, code, expected) => {
    expect(await reached({ "main.py": code })).toEqual(expected);
  });

  it("is labelled by its method and path", async () => {
    expect(await probe({ "main.ts": `${EXPRESS}app.put("/a/:id", (req) => sink(req.body));` })).toMatchObject([
      { name: "PUT /a/:id" },
    ]);
  });
});
