role: code
description: for creating or changing any file, whether code, data or a document
skills: [code, tests, writing]
tools:
  [
    write_file,
    edit_file,
    read_file,
    list_files,
    search_files,
    delete_file,
    run_checks,
    run_command,
    send_message,
    escalate,
  ]
in_a_team: [delegate, ask, wait_for_mail, claim_paths, hand_off, decline, read_context, write_context]
max_output_tokens: 8192
max_turns: 60
