description: Splits a question, researches the parts at once, writes a report, and has its claims checked against their sources.
goal: 'Write a report, with sources, on: {{ inputs.topic }}'
inputs:
  topic:
    type: text
    description: The question that the report should answer.
  sources:
    type: list
    default: []
    description: Addresses to start from. They are needed if no search provider is set.
  audience:
    default: a reader who is new to the subject
    description: Whom the report is for.

subtasks:
  - id: questions
    agent: analysis
    instructions: |
      Split this topic into two to five questions that can each be researched alone, and that together answer it:

      {{ inputs.topic }}

      Answer with a JSON array of the questions, and nothing else.

  - id: research
    for_each: subtasks.questions.output
    max_items: 10
    agent: research
    instructions: |
      Research this one question: {{ item }}

      It is part of a report on: {{ inputs.topic }}
      Addresses to start from, if any: {{ inputs.sources }}

      Begin with the question. Give each fact with the address of the page that states it, and that page's own words
      for any figure or date. Say where sources disagree, and what you could not find.

  - id: draft
    agent: analysis
    depends_on: [research]
    instructions: |
      Write a report in Markdown for {{ inputs.audience }}, on:

      {{ inputs.topic }}

      Use only what the research found. Lead with the answer. Put the address of its source after each claim, mark
      your own inferences as such, and end with what remains unknown.

  - id: check-claims
    agent: research
    depends_on: [draft]
    instructions: |
      Check the claims of the draft. Fetch each source that it cites, and compare what the page says with what the
      draft says. List every claim with one of these verdicts, and the page's words that decide it:

      - supported: the page says so
      - contradicted: the page says otherwise
      - unsupported: it has no source, the page does not say so, or the page cannot be fetched

  - id: report
    agent: analysis
    depends_on: [draft, check-claims]
    instructions: |
      Write the final report from the draft and the check of its claims. Correct each claim that was contradicted.
      Remove each that is unsupported, or mark it as unverified if the report needs it. Add no claim of your own.

      End with a section, "Review of claims", that says how many were checked, and what was corrected or removed.
      Answer with the whole report, and nothing else.
