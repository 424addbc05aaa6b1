version: v2
modules:
  - path: proto
lint:
  use:
    - STANDARD
  # Standard methods answer with the resource itself, as in Google's API proposals.
  except:
    - RPC_REQUEST_RESPONSE_UNIQUE
    - RPC_RESPONSE_STANDARD_NAME
