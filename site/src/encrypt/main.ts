import "../style/site.css";
import "./encrypt.css";
import { preload } from "../core/core";
import { hasKeyToLose, submitOnEnter } from "./keyring";
import { hasCiphertext, isDecrypting, startDecrypting } from "./opening";
import { isEncrypting, startEncrypting } from "./sealing";

submitOnEnter({ hasCiphertext, decrypt: startDecrypting, encrypt: startEncrypting });
addEventListener("beforeunload", (event) => {
  if (hasKeyToLose() || isEncrypting() || isDecrypting()) event.preventDefault();
});
preload();
