# The plan that restest follows when none is named. Edit a copy and hand it back with --campaign.
version: 2

# How the requests are shared out. The shares add up to 100.
# Sources are asked in order, and the first that has a value answers.
# A weighted group draws among those of its members that have one.
strategies:
  # Requests that the API should accept.
  - name: nominal
    share: 35
    kind: nominal
    sources:
      - source: enum
      - weighted: {dictionaries: 40, observed: 20, random: 20, example: 15, default: 5}

  # Create a thing, then check what must hold when it is read, changed and deleted.
  - name: sequences
    share: 12
    kind: sequences
    sources:
      - source: enum
      - weighted: {dictionaries: 40, observed: 20, random: 20, example: 15, default: 5}

  # Take an accepted request and break exactly one rule of the document.
  - name: mutation
    share: 25
    kind: mutation
    sources:
      - source: enum
      - weighted: {dictionaries: 40, observed: 20, random: 20, example: 15, default: 5}

  # Awkward values.
  - name: fuzzing
    share: 28
    kind: fuzzing
    sources:
      - source: random

# Every operation is tested unless you narrow the scope. An entry is an operation id or "METHOD /path",
# and * stands for any text.
#
# operations:
#   methods: [GET, HEAD]
#   tags: [pets]
#   only: [listOwners, "GET /owners/*"]
#   except: ["* /admin/*"]
#
# fixed:
#   tenant: acme
#
# mostRequests:
#   sendInvoice: 3
#
# ignoreChecks:
#   "GET /legacy/*": [replyOffSchema]
