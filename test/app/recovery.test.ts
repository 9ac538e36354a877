import { recoveryTests } from "./recovery.js";

recoveryTests("sqlite");
