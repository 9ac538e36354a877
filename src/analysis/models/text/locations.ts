import { operandsOf } from "../../flow/derive.js";
import type { CallModel, Model } from "../../flow/model.js";
import { isInput } from "../../flow/values.js";
import { answer, only, passThrough, rows } from "../call-rows.js";

/** The libraries that build paths, URLs and commands out of their arguments. */

const PATHS = ["path", "path.posix", "path.win32", "path/posix", "os.path", "posixpath"];
const FILES = ["fs", "fs.promises", "fs/promises", "fs-extra", "fs.realpath", "fs.realpathSync"];

const carry: CallModel = (call, machine) => (operandsOf(call).some(isInput) ? passThrough()(call, machine) : undefined);
const carryReceiver: CallModel = (call, machine) => (isInput(call.receiver) ? carry(call, machine) : undefined);
const either =
  (first: CallModel, second: CallModel): CallModel =>
  (call, machine) =>
    first(call, machine) ?? second(call, machine);

const PASS_THROUGHS: Record<string, CallModel> = {
  ...rows(
    "join normalize normpath abspath dirname basename extname relative relpath expandvars splitext parse",
    only(PATHS, carry),
  ),
  ...rows("resolve expanduser", either(only(PATHS, carry), carryReceiver)),
  ...rows("realpath realpathSync native", only([...PATHS, ...FILES], carry)),
  ...rows("Path PurePath PosixPath PurePosixPath", only(["pathlib", "anyio"], carry)),
  ...rows("absolute as_posix relative_to with_suffix geturl", carryReceiver),
  ...rows("joinpath with_name", carry),
  ...rows("fspath fsdecode", only(["os"], carry)),
  ...rows(
    "URL URLSearchParams fileURLToPath Request",
    only(["", "url", "undici", "httpx", "httpx2", "yarl", "requests", "urllib.request"], carry),
  ),
  ...rows("urlparse urlsplit urlunparse urljoin unquote quote_plus urlencode", only(["urllib.parse"], carry)),
  compile: only([""], carry),
  ...rows("quote", only(["urllib.parse", "shlex", "pipes"], carry)),
  ...rows(
    "b64decode b64encode urlsafe_b64decode decodebytes fromhex unhexlify decompress atob BytesIO StringIO dedent",
    carry,
  ),
};

export const locationsModel: Model = {
  platform: "host",
  calls: {
    ...PASS_THROUGHS,
    ...rows("isAbsolute isabs is_absolute is_relative_to is_symlink is_file is_dir", answer),
    ...rows("exists isfile isdir islink getsize", only(PATHS, answer)),
  },
};
