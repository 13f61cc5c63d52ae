/** The property tests of test/parsers, with many more inputs. */
import { DOCUMENT_PARSERS } from '../parsers/documents.js';
import { FILE_PARSERS } from '../parsers/files.js';
import { describeParsers } from '../parsers/harness.js';
import { TEXT_PARSERS } from '../parsers/texts.js';

describeParsers([...TEXT_PARSERS, ...DOCUMENT_PARSERS, ...FILE_PARSERS], {
  scale: Number(process.env.ERGODIC_PARSER_SCALE || 100),
  seed: Number(process.env.ERGODIC_PARSER_SEED || 2),
});
