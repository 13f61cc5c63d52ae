import { DOCUMENT_PARSERS } from './documents.js';
import { FILE_PARSERS } from './files.js';
import { describeParsers } from './harness.js';
import { TEXT_PARSERS } from './texts.js';

describeParsers([...TEXT_PARSERS, ...DOCUMENT_PARSERS, ...FILE_PARSERS]);
