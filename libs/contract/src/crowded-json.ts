import { limits } from './limits.js';

/** Whether JSON has more objects and lists, or names of fields, than a request may. Parsing it would take far longer. */
export function isCrowded(json: string): boolean {
  // Most have few of these signs even with those in their texts, which is ten times quicker to find out.
  if (json.split(/[[{:]/, limits.requestFieldNames + 2).length <= limits.requestFieldNames + 1) return false;
  const names = new Set<string>();
  let containers = 0;
  let isInText = false;
  let textStart = 0;
  for (let index = 0; index < json.length; index++) {
    const character = json[index];
    if (character === '\\') index++;
    else if (character === '"') {
      isInText = !isInText;
      if (isInText) textStart = index;
    } else if (isInText) continue;
    else if (character === '[' || character === '{') {
      if (++containers > limits.requestContainers) return true;
    } else if (character === ':') {
      if (names.add(json.slice(textStart, index)).size > limits.requestFieldNames) return true;
      textStart = index;
    }
  }
  return false;
}
