/** The thread in which an attempt's large files and checkpoints are hashed and stored. */
import { workerData } from 'node:worker_threads';
import { serveWrites } from '../../io/writer-thread.js';
import { openStore } from '../store/store.js';
import { type Upload, uploadHere } from './uploads.js';

const store = openStore(workerData as string, { connections: 2 });

serveWrites((upload: Upload, content) => uploadHere(store, upload, content));
