import { Methods } from './methods.js';
import { upload, type SourceFile, type UploadedSource, type UploadOptions } from './source-upload.js';
import type { RequestOptions } from './transport.js';
import type { Page, Upload, UploadsRequest } from './types.js';

/** Sending a whole project, for a task to work on. */
export class SourceMethods extends Methods {
  /** Signed URLs for those of the blobs that the project lacks. */
  createUploads(body: UploadsRequest, options?: RequestOptions): Promise<Page<Upload>> {
    return this.transport.json('POST', ['uploads'], { body, ...options });
  }

  /** Stores the files, sending only what the project lacks. It is safe to repeat, and takes up where it stopped. */
  uploadSource(files: Iterable<SourceFile>, options: UploadOptions = {}): Promise<UploadedSource> {
    const { onProgress, ...call } = options;
    return upload(
      {
        findMissing: async (body) => (await this.createUploads(body, call)).items,
        put: ({ url, headers }, body) => this.transport.upload(url, { headers, body, ...call }),
      },
      files,
      options,
    );
  }
}
