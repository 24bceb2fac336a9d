# yaml-language-server: $schema=plan-panel.schema.json
# Plan Panel reads this from the default branch. Every key is optional; remove a `# ` to set one.

{% for pattern, count in found %}
# Found by default: {{ pattern }} ({{ count }})
{% endfor %}
{% for pattern, count in missed %}
# Looks like plans, but is not reviewed by default: {{ pattern }} ({{ count }})
{% endfor %}
# Setting `paths` replaces the default places. `plan-panel plans` lists what counts.
# paths:
{% for pattern, count in found + missed or [("docs/rfcs/**", 0)] %}
#   - {{ pattern | tojson }}
{% endfor %}
{% for pattern in left_out %}
#   - {{ pattern | tojson }}
{% endfor %}
# exclude: ["docs/rfcs/archive/**"]

# Your own folders that are each one plan, with one review and one verdict.
# layouts:
#   - folders: {{ (folders or [("docs/features/*", 0)]) | map("first") | list | tojson }}
#     files: ["plan.md", "design.md", "proposal.md", "spec.md", "requirements.md", "tasks.md"]

# Files that reviewers hold every plan against, such as accepted decisions.
# context:
{% for folder in records or ["docs/decisions"] %}
#   - {{ (folder ~ "/*.md") | tojson }}
{% endfor %}

# trigger: auto     # or label, command
# mode: standard    # or lite, ultra
# gate: fail        # advisory never blocks; strict also blocks on NEEDS-WORK
# inline: findings  # blockers or none, if threads must be resolved before a merge

# rules:
#   - paths: ["docs/rfcs/security/**"]
#     roles: ["+security"]
#     gate: strict

# waivers: ["role:maintain", codeowners]  # or logins and teams: who may dismiss a blocker or override; any writer but the author by default
# redact: ["Project Nightjar"]  # names that no model sees
# hide: ["secrets/**", "*.pem"]  # files that no model may read or find
# search: true  # false keeps models from searching the code
# pictures: false  # true sends the pictures that a plan shows or links, which no filter can read
# conversation: true  # false leaves mentions and replies unanswered; commands still work
# finalize: offer  # for code that implements a reviewed plan; auto runs /finalize unasked, command stays silent
# budget: {run: 2, pr: 6}  # US dollars; only lower than the operator's
