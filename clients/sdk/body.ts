const LARGE_BYTES = 2 ** 20;
/** More than any package. No memory is set aside for a larger body on a header's word. */
const MAX_RESERVED_BYTES = 2 ** 30;

/** `arrayBuffer()` holds a body up to three times over, so a large one of known length is read into its place. */
export async function bytesOf(response: Response): Promise<Uint8Array<ArrayBuffer>> {
  const { body, headers } = response;
  const length = headers.has('content-encoding') ? 0 : Number(headers.get('content-length'));
  if (!body || !(length >= LARGE_BYTES && length <= MAX_RESERVED_BYTES))
    return new Uint8Array(await response.arrayBuffer());

  const bytes = new Uint8Array(length);
  const reader = (body as ReadableStream<Uint8Array>).getReader();
  let end = 0;
  for (let next = await reader.read(); !next.done; next = await reader.read()) {
    bytes.set(next.value, end);
    end += next.value.length;
  }
  return bytes.subarray(0, end);
}
