/** A `Content-Disposition` that saves a download under any name, and that no name can break out of (RFC 6266). */
export function attachmentDisposition(filename: string): string {
  const plain = filename.replace(/[^\w .-]/g, '_');
  if (plain === filename) return `attachment; filename="${plain}"`;

  const encoded = Array.from(Buffer.from(filename.replace(/[\p{Cc}/\\]/gu, '_')), (byte) => {
    const character = String.fromCharCode(byte);
    return /[\w.-]/.test(character) ? character : `%${byte.toString(16).toUpperCase()}`;
  });
  return `attachment; filename="${plain}"; filename*=UTF-8''${encoded.join('')}`;
}
