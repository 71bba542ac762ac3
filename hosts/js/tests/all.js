// One process, so that the module is compiled once. WAYWORLD_PACK names a pack of generated land.

import "./memory.js";
import "./levels.js";
import "./world.js";
import "./moves.js";
import "./questions.js";
import "./collections.js";
import "./chunks.js";
import "./records.js";
import "./streaming.js";
import "./loading.js";
import "./three.js";
import "./browser.js";
import "./courtyard.js";
import "./bundlers.js";
