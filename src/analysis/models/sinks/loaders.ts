import { constantOf } from "../../flow/resolve.js";
import { optionOf } from "../literals.js";
import { GLOBAL, type Condition, type Row } from "./row.js";

/** What runs text as code, and what builds objects as its data says. */

const given = (owner: RegExp, option: string, value: boolean): Condition => ({
  owner,
  when: ({ named, args }) => constantOf(named?.get(option) ?? optionOf(args[1], option)) === value,
});

const UNSAFE_RUAMEL: Condition = {
  owner: /^ruamel\.yaml\.YAML\(\)$/,
  when: ({ receiver }) => constantOf(optionOf(receiver, "typ")) === "unsafe",
};

export const LOADERS: readonly Row[] = [
  ["code", GLOBAL, "eval exec", 0],
  ["code", GLOBAL, "Function", -1],
  ["code", /^vm$/, "runInContext runInNewContext runInThisContext Script SourceTextModule compileFunction", 0],
  ["code", /^vm2\./, "run", 0],
  ["code", given(/^worker_threads$/, "eval", true), "Worker", 0],
  ["code", /^code\.Interactive/, "runsource runcode push", 0],
  ["code", /^sympy\b/, "sympify parse_expr", 0],
  ["code", /^(?:pandas|numexpr)$/, "eval evaluate", 0],
  ["code", /^pandas\.(?:DataFrame|read_(?!sql)\w+)\(\)$/, "eval query", 0, "expr"],
  [
    "code",
    /^(?:jinja2(?:\.Environment\(\))?|flask(?:\.Flask\(\)\.jinja_env)?|quart|(?:mako|tornado|django)\.template|django\.template\.(?:Engine\(\)|engines\..*))$/,
    "Template from_string render_template_string stream_template_string",
    0,
    "source",
  ],
  ["code", /^(?:ejs|pug|jade)$/, "render compile", 0],
  ["code", /^(?:nunjucks|eta)\b/, "renderString compile", 0],
  ["code", /^(?:lodash(?:-es)?|underscore|dot)$/, "template", 0],
  ["code", /^handlebars$/, "compile", 0],

  ["module", GLOBAL, "require import __import__", 0],
  ["module", /^(?:importlib|runpy|pydoc|pkgutil)$/, "import_module run_module run_path locate resolve_name", 0],
  ["module", /^importlib\.(?:util|machinery)$/, "spec_from_file_location SourceFileLoader", 1],
  ["module", /^child_process$/, "fork", 0],

  [
    "object-stream",
    /^(?:pickle|_pickle|cPickle|dill|cloudpickle|marshal|joblib|jsonpickle)$/,
    "load loads",
    0,
    "file",
    "data",
  ],
  ["object-stream", /^(?:pickle|_pickle|dill)$/, "Unpickler", 0],
  ["object-stream", /^(?:jsonpickle|node-serialize|pandas)$/, "decode unserialize read_pickle", 0],
  ["object-stream", /^(?:funcster|serialize-to-js|cryo)$/, "deepDeserialize deserialize parse", 0],
  ["object-stream", /^shelve$/, "open", 0, "filename"],
  ["object-stream", given(/^torch(?:\.serialization)?$/, "weights_only", false), "load", 0, "f"],
  ["object-stream", given(/^numpy$/, "allow_pickle", true), "load", 0, "file"],
  ["object-stream", given(/\bkeras\b/, "safe_mode", false), "load_model", 0, "filepath"],
  ["object-stream", UNSAFE_RUAMEL, "load load_all", 0, "stream"],
  ["yaml", /^yaml$/, "load load_all unsafe_load unsafe_load_all", 0, "stream"],
  ["xml", /^(?:lxml\.(?:etree|objectify)|libxmljs2?)$/, "fromstring XML parse iterparse parseXml parseXmlString", 0],
];
