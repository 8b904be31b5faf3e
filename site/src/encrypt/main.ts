import "../style/site.css";
import "./encrypt.css";
import { preload } from "../core/core";
import { startPage } from "../ui/page";
import { hasKeyToLose, submitOnEnter } from "./secret";
import { hasCiphertext, isDecrypting, startDecrypting } from "./decrypt";
import { isEncrypting, startEncrypting } from "./encrypt";

submitOnEnter({ hasCiphertext, decrypt: startDecrypting, encrypt: startEncrypting });
addEventListener("beforeunload", (event) => {
  if (hasKeyToLose() || isEncrypting() || isDecrypting()) event.preventDefault();
});
startPage(preload());
