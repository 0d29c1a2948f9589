# `tool_NAME` describes a tool. Where one is not available, the planner is told `without_NAME` of its agents.

tool_list_files: List the files, or those in one folder.
tool_read_file: Read a file, or a range of its lines.
tool_search_files: Find the lines that contain a text or regex, ignoring case. path is a folder or glob.
tool_write_file: Create a file, or replace all of it.
tool_edit_file: Replace a text that occurs exactly once in a file.
tool_delete_file: Delete a file.

tool_run_checks: Run the tests on the files as they are now.
tool_run_command: Run a shell command on the files, with no network. The files that it changes are kept, unless .gitignore covers them.
tool_build: Format, lint, type-check and build the packages that changed, and those that need them. With all, every package.
tool_find_smells: Find duplication, complexity and dead code. path is a file, folder or glob.
tool_show_impact: Show which files import a file or folder, directly or not.
tool_find_updates: Compare the project's dependencies, or the named ones, with their latest versions.

tool_search_web: Search the web for pages to fetch.
without_search_web: cannot search the web, and needs given URLs
tool_fetch_url: Fetch a public web page as text.
tool_read_context: Read a value that the team has shared. With no key, list them.
tool_write_context: Share a value with the team. With if_version, only if it is still at that version (0 for new). The project scope outlasts the task.
tool_remember: Keep a short note for yourself in later tasks. Only for something that you had to find out, and that will hold again. Never a secret.
without_remember: keeps no notes

tool_escalate: Ask a person a question and wait for the answer. With default_answer, wait an hour at most.
tool_reject_plan: Give up your subtask because the plan is wrong, so that the planner revises it.
tool_delegate: Have another agent do a part of your work, and get its result and files. Calls in one turn run at once.
tool_ask: Ask a subtask or an agent, and wait for the answer. schema is a JSON Schema for it.
tool_decline: Give up a subtask that you cannot do, to an agent with the skill.
tool_hand_off: Leave notes for the subtasks after yours.
tool_send_message: 'Write to another subtask by its id, to all with "*", or to a "#topic".'
tool_wait_for_mail: Wait until mail comes, and follow these topics from now on.
tool_claim_paths: Wait until no other subtask has a claim on these paths or globs, and hold them. You get one claim.

# Permissions, outside effects and a definition's own checks.

denied_by_rule: You may not {{ what }}. Do not look for another way; go on without it, or say that you cannot.
denied_by_person: 'A person did not allow this call, and said: {{ answer }}'
write_denied: You may not write {{ path }}.
write_needs_consent: '{{ path }} needs consent from a person, who is asked only when you use a file tool on it.'
output_withheld: The output of the checks is withheld, since it may quote files that you may not read. Run the checks yourself if you can.
outcome_explained: 'Of your call to {{ tool }}, whose outcome is unknown, a person says: {{ answer }}'
agent_check: 'The check "{{ name }}": {{ report }}'
