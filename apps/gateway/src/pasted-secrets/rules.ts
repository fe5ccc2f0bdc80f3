import { rules } from '@secretlint/secretlint-rule-preset-recommend';
import type { SecretLintRuleContext, SecretLintSourceCode } from '@secretlint/types';

// The rules run without @secretlint/core, which keeps a profile of every run for as long as the process lives.

const dibsKey = /\bdibs_[\w-]{43}(?![\w-])/;

let found: string | undefined;

const scanners = rules
  .filter(({ meta }) => meta.type === 'scanner')
  .map((rule) => {
    const context: SecretLintRuleContext = {
      sharedOptions: {},
      // A rule's own message quotes the secret.
      createTranslator: () => (messageId) => ({ messageId: String(messageId), message: '', data: undefined }),
      report({ message }) {
        // It comes with the rule for AWS's key IDs, but is no secret.
        if (message.messageId !== 'AWSAccountID') found ??= rule.meta.id.replace('@secretlint/secretlint-rule-', '');
      },
      ignore() {},
    };
    return rule.create(context, { enableIDScanRule: true });
  });

/** The name of a rule that takes some of the text for a secret, such as `github`. */
export function kindOfSecretIn(content: string): string | undefined {
  found = dibsKey.test(content) ? 'dibs' : undefined;
  // For a plain text, the rules read nothing else of a source, and report before they return.
  const source = { content, filePath: 'text', ext: '' } as SecretLintSourceCode;
  for (const scanner of scanners) if (found === undefined) void scanner.file?.(source);
  return found;
}
