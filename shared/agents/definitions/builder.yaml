role: code
description: only when the goal asks to format, lint, type-check or build; mends what those tools report
skills: [build, lint, formatting]
seldom_needed: true
tools:
  [build, edit_file, write_file, read_file, list_files, search_files, run_command, send_message, escalate]
in_a_team: [decline]
max_output_tokens: 8192
max_turns: 40
timeout_seconds: 3600
keeps_behaviour: true
hands_on: [build]
mended_by: code
