// A program, so that the check of a large file holds up no call. It prints its verdict.
import { SqliteConnection } from '#store/sqlite/connection';
import { isSound } from './sqlite-integrity.js';

process.stdout.write(isSound(new SqliteConnection(process.argv[2]!)) ? 'sound' : 'damaged');
