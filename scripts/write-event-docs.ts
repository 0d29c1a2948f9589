import { writeFileSync } from 'node:fs';
import { eventDocs } from './event-docs.js';

for (const [path, text] of Object.entries(eventDocs())) writeFileSync(path, text);
