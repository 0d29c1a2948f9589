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
    read_context,
    write_context,
    escalate,
  ]
max_output_tokens: 8192
max_turns: 60
