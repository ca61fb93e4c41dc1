import { answerWith } from '../../support/threads.js';
import { IdLists } from './id-lists.js';
import type { ReportPlace } from './report-reader.js';
import { archivedVerifierFolder, summariseTests } from './results.js';

const idLists = new IdLists();

answerWith(({ root, location, rewards }: ReportPlace) =>
  summariseTests(archivedVerifierFolder(root, location), rewards, idLists),
);
