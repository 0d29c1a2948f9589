# What the core says to models about permissions, outside effects and a definition's own checks.

denied_by_rule: You may not {{ what }}. Do not look for another way; go on without it, or say that you cannot.
denied_by_person: 'A person did not allow this call, and said: {{ answer }}'
write_denied: You may not write {{ path }}.
write_needs_consent: '{{ path }} needs consent from a person, who is asked only when you use a file tool on it.'
output_withheld: The output of the checks is withheld, since it may quote files that you may not read. Run the checks yourself if you can.
outcome_explained: 'Of your call to {{ tool }}, whose outcome is unknown, a person says: {{ answer }}'
agent_check: 'The check "{{ name }}": {{ report }}'
