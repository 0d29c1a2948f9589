# The model replies that the demo replays, for each subtask in turn. They were written for it, not recorded.
_plan:
  - text: |
      {"subtasks": [
        {"id": "rules", "agent": "analysis", "depends_on": [],
         "instructions": "State the rules that a URL slug follows."},
        {"id": "readme", "agent": "code", "depends_on": [],
         "instructions": "Write README.md, showing how to call slugify()."},
        {"id": "write", "agent": "code", "depends_on": ["rules"],
         "instructions": "Write slugify.mjs, following the rules."}
      ]}

rules:
  - text: A slug is lower case. Each run of other characters becomes one hyphen, with none at either end.

readme:
  - tool_calls:
      - name: write_file
        arguments:
          path: README.md
          content: |
            # slugify

            Turns a title into a part of a URL.

            ```js
            import { slugify } from './slugify.mjs';

            slugify('Crème Brûlée!'); // 'creme-brulee'
            ```

            Run the tests with `node --test`.
  - text: README.md shows how to call slugify() and run its tests.

# This draft forgets accents, so the user's test fails it.
write:
  - tool_calls:
      - name: write_file
        arguments:
          path: slugify.mjs
          content: |
            /** Turns a title into a part of a URL. */
            export function slugify(text) {
              return text
                .toLowerCase()
                .replace(/[^a-z0-9]+/g, '-')
                .replace(/^-|-$/g, '');
            }
  - text: slugify.mjs exports slugify(text).

_validate-1:
  - text: Accented letters are treated as punctuation. Decompose them, and drop the marks first.

_mend-1:
  - tool_calls:
      - name: edit_file
        arguments:
          path: slugify.mjs
          old_text: '.toLowerCase()'
          new_text: |-
            .normalize('NFKD')
                .replace(/\p{M}/gu, '')
                .toLowerCase()
  - text: slugify() now keeps the letter under an accent.

_review-2:
  - text: '{"verdict": "approve", "findings": []}'
