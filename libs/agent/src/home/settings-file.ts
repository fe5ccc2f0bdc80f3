import { realpathSync } from 'node:fs';
import { isAbsolute } from 'node:path';
import { z } from 'zod';
import { Refusal } from '#contract/refusal';
import { rethrowBugs } from '#workspace/files';
import { fromHome } from '#workspace/sandbox/user-folders';
import { withMarkLock } from '#workspace/worktrees/marks';
import { ensureHome, homePath, readHomeFile, writeHomeFile } from './home.js';

const settingsVersion = 1;

interface Settings {
  version: number;
  /** By the path of the main checkout. */
  repositories: Record<string, object>;
}

type Entry<Content extends Settings> = Partial<Content['repositories'][string]>;

/** A file that people may edit. It lies in DIBS_HOME, so that neither a branch nor a server can name a command. */
export class SettingsFile<Content extends Settings> {
  constructor(
    private readonly name: string,
    private readonly schema: z.ZodType<Content>,
  ) {}

  read(): Content {
    const content = readHomeFile(this.name, settingsVersion) ?? { version: settingsVersion };
    const { success, data, error } = this.schema.safeParse(content);
    if (success) return data;
    const [{ path, message }] = error.issues as [z.core.$ZodIssue];
    const field = path.length > 0 ? `"${path.join('.')}" in ` : '';
    throw new Refusal('INVALID', `Mend ${field}${homePath(this.name)}: ${message}.`);
  }

  of(mainCheckout: string): Entry<Content> {
    return entryOf(this.read(), mainCheckout);
  }

  update(change: (content: Content) => void): Promise<void> {
    ensureHome();
    return withMarkLock(homePath('runner', 'settings-lock'), () => {
      const content = this.read();
      change(content);
      writeHomeFile(this.name, content);
    });
  }

  /** A field that is undefined in `changes` is removed. */
  updateOf(mainCheckout: string, changes: Entry<Content>): Promise<void> {
    return this.update((content: Settings) => {
      const entry = { ...entryOf(content, mainCheckout), ...changes };
      for (const path of pathsOf(content, mainCheckout)) delete content.repositories[path];
      content.repositories[mainCheckout] = entry;
    });
  }
}

function entryOf<Content extends Settings>(content: Content, mainCheckout: string): Entry<Content> {
  const entries = pathsOf(content, mainCheckout).map((path) => content.repositories[path]);
  return Object.assign({}, ...entries) as Entry<Content>;
}

/** People write a path with `~`, a slash at its end, or through a link. Dibs's own spelling comes last, and so wins. */
function pathsOf({ repositories }: Settings, mainCheckout: string): string[] {
  const others = Object.keys(repositories).filter((path) => path !== mainCheckout && leadsTo(path, mainCheckout));
  return [...others, mainCheckout];
}

function leadsTo(written: string, mainCheckout: string): boolean {
  const path = fromHome(written);
  try {
    return isAbsolute(path) && realpathSync(path) === mainCheckout;
  } catch (error) {
    rethrowBugs(error);
    return false;
  }
}
