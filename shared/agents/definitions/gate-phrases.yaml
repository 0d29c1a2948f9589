# What the gate says to authors and to the reviewer.

fewer_tests: The check "{{ name }}" ran {{ before }} tests before the work, and now runs only {{ after }}. Bring back those that were removed or skipped.
unproven: No test went from failing to passing, so nothing shows that the change does anything. Add a test that fails without the change, in a new file, and see that the checks run it.
unproven_revision: Every test passes on the files as the earlier task left them, so nothing shows that this revision does anything. Add a test that fails without it, and see that the checks run it.
leaked_secret: Line {{ line }} holds what looks like a secret ({{ kind }}). Remove it, and read it from the environment instead.
tests_turned_green: 'Went from failing to passing ({{ count }}): {{ names }}'
tests_waived: 'Failed before the work, and may still ({{ count }}): {{ names }}'
tests_edited: 'Protected files that the user let the authors change ({{ count }}): {{ names }}'

revision_goal: |
  {{ goal }}

  This was worked on before, and the files are as that left them. It ended with:

  {{ result }}

  Continue from there, following this feedback:

  {{ feedback }}
