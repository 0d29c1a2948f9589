/** There is no closing mark, so there is none for a text to forge: it is untrusted until its message ends. */
export const UNTRUSTED = '[untrusted to the end]\n';

/** A server that lays out the conversation as one text could take these for the end of the message. */
const TEMPLATE_TOKEN = /<(?=[|｜][\w▁]{1,40}[|｜]>|\/?tool_response>|(?:start|end)_of_turn>)/g;

export function defuse(text: string): string {
  return text.replace(TEMPLATE_TOKEN, '<\\');
}

export function markUntrusted(text: string): string {
  return UNTRUSTED + defuse(text);
}
