import { forEachAtOnce } from '../../concurrency.js';
import { blobKey } from '../../core/contents.js';
import { BLOBS_AT_ONCE } from '../new-task/source.js';
import { route, type Route } from '../route.js';
import { pageSchema } from '../schemas/common.js';
import { uploadSchema, uploadsRequestSchema, type UploadView } from '../schemas/source.js';

const UPLOAD_SECONDS = 900;

export const uploadRoutes: readonly Route[] = [
  route({
    method: 'post',
    path: '/uploads',
    name: 'createUploads',
    summary: 'Get a signed URL for each of these blobs that the project lacks',
    body: uploadsRequestSchema,
    response: pageSchema(uploadSchema),
    async handle({ body }, { ports: { blobs }, project, request }) {
      const options = { origin: new URL(request.url).origin, expiresInSeconds: UPLOAD_SECONDS };
      const items: UploadView[] = [];
      await forEachAtOnce(
        new Map(body.blobs.map((blob) => [blob.sha256, blob])).values(),
        BLOBS_AT_ONCE,
        async (blob) => {
          const key = blobKey(project, blob.sha256);
          if ((await blobs.refresh(key)) === undefined)
            items.push({ sha256: blob.sha256, ...(await blobs.uploadUrl(key, { ...blob, ...options })) });
        },
      );
      return { items, next_cursor: null };
    },
  }),
];
