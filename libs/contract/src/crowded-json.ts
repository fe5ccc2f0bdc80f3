import { limits } from './limits.js';

/** Whether JSON opens more objects and lists than a request may. Parsing it to find out would take far longer. */
export function isCrowded(json: string): boolean {
  // Most have few brackets even with those in their texts, which is ten times quicker to find out.
  if (json.split(/[[{]/, limits.requestContainers + 2).length <= limits.requestContainers + 1) return false;
  let containers = 0;
  let isInText = false;
  for (let index = 0; index < json.length; index++) {
    const character = json[index];
    if (character === '\\') index++;
    else if (character === '"') isInText = !isInText;
    else if (!isInText && (character === '[' || character === '{') && ++containers > limits.requestContainers)
      return true;
  }
  return false;
}
