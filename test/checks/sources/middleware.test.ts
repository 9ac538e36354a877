import { describe, expect, it } from "vitest";
import { reached } from "./probe.js";

const IMPORTS = `import express from "express";
import { z } from "zod";
import Joi from "joi";
import { celebrate, Segments, Joi as J } from "celebrate";
import { body, check, checkSchema, matchedData, validationResult } from "express-validator";
const app = express();
const Form = z.object({ n: z.number() });
const JoiForm = Joi.object({ n: Joi.number().required() });
`;
const REFUSE = "if (!validationResult(req).isEmpty()) return res.sendStatus(400);";
const own = (code: string) => `(req, res, next) => { ${code} }`;

const through = (middleware: string, handler = "sink(req.body.n);") =>
  reached({ "main.ts": `${IMPORTS}app.post("/a", ${middleware}, (req, res) => { ${handler} });` });

describe("middleware", () => {
  it.each([
    [own("Form.parse(req.body); next();"), "number"],
    [own("try { req.body = Form.parse(req.body); next(); } catch (error) { next(error); }"), "number"],
    [own("try { Form.parse(req.body); } catch (error) { log(error); } next();"), "raw"],
    [own("if (!Form.safeParse(req.body).success) return res.sendStatus(400); next();"), "number"],
    [own("if (!Form.safeParse(req.body).success) res.sendStatus(400); next();"), "raw"],
    [own("Form.parse(req.query); next();"), "raw"],
    [`((schema) => ${own("schema.parse({ body: req.body }); next();")})(z.object({ body: Form }))`, "number"],
    [own("const { error } = JoiForm.validate(req.body); if (error) return next(error); next();"), "number"],
    [own("req.body = JoiForm.validate(req.body).value; next();"), "raw"],
    ["celebrate({ [Segments.BODY]: J.object().keys({ n: J.string().valid('a', 'b') }) })", "allow-listed"],
    ["celebrate({ body: { n: J.string().pattern(/^\\w+$/) } })", "matches"],
    ["celebrate({ [Segments.QUERY]: JoiForm })", "raw"],
    ["body('n').isInt()", "raw"],
    [`[body('n').trim().isInt(), ${own(`${REFUSE} next();`)}]`, "number"],
    [`async ${own(`for (const chain of [body('n').isInt()]) await chain.run(req); ${REFUSE} next();`)}`, "number"],
  ])("%s", async (middleware, expected) => {
    expect(await through(middleware)).toEqual([expected]);
  });

  it.each([
    ["body('n').isInt()", REFUSE, "number"],
    ["check('n').isUUID()", "validationResult(req).throw();", "matches"],
    ["body('n').isIn(['a'])", "if (validationResult(req).array().length > 0) return;", "allow-listed"],
    ["checkSchema({ n: { in: ['body'], isInt: true } })", REFUSE, "number"],
    ["body('n').isInt()", "if (!validationResult(req).isEmpty()) log();", "raw"],
    ["body('n').not().isInt()", REFUSE, "raw"],
    ["body('n').if(body('m').exists()).isInt()", REFUSE, "raw"],
    ["body('m').isInt(), body('n').isString()", REFUSE, "raw"],
  ])("%s, then %s", async (chain, look, expected) => {
    expect(await through(chain, `${look} sink(req.body.n);`)).toEqual([expected]);
  });

  it("gives as matched data what passed", async () => {
    const handler = "const { n, m } = matchedData(req); sink(n); sink(m);";
    expect(await through("body('n').isInt(), body('m').notEmpty()", handler)).toEqual(["number", "raw"]);
  });
});
