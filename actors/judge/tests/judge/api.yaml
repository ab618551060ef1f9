openapi: 3.0.3
info: {title: Notes, version: "1"}
paths:
  /notes:
    post:
      operationId: create
      parameters: [{name: X-Tenant, in: header, required: true, schema: {type: string}}]
      requestBody: {content: {application/json: {schema: {$ref: "#/components/schemas/Note"}}}}
      responses: {default: {description: Anything.}}
    delete: {operationId: deleteAll, responses: {default: {description: Anything.}}}
  /notes/{id}:
    parameters: [{name: id, in: path, required: true, schema: {type: string}}]
    get: {operationId: read, security: [{key: []}], responses: {default: {description: Anything.}}}
    put: {operationId: put, security: [{}, {key: []}], responses: {default: {description: Anything.}}}
    patch: {operationId: patch, responses: {default: {description: Anything.}}}
    delete: {operationId: delete, security: [{key: []}], responses: {default: {description: Anything.}}}
  /notes/{id}/tags:
    parameters: [{name: id, in: path, required: true, schema: {type: string}}]
    post: {operationId: tag, responses: {default: {description: Anything.}}}
  /strict:
    get:
      operationId: strict
      responses:
        "200":
          description: Notes.
          content: {application/json: {schema: {type: array, items: {$ref: "#/components/schemas/Note"}}}}
        "202":
          description: Later.
          headers: {Retry-After: {required: true, schema: {type: integer}}, X-Hint: {schema: {type: string}}}
        "204": {description: None., content: {application/json: {schema: {type: object}}}}
        "206": {description: A file., content: {"application/*": {schema: {type: string, format: binary}}}}
        4XX:
          description: Refused.
          content: {application/problem+json: {schema: {type: object, required: [title]}}}
  /promised:
    get:
      operationId: promised
      responses:
        "200":
          description: A closed object.
          content:
            application/json:
              schema:
                type: object
                additionalProperties: false
                properties:
                  notes: {type: array, items: {$ref: "#/components/schemas/Note"}}
                  byName: {type: object, additionalProperties: {$ref: "#/components/schemas/Note"}}
                  lock:
                    oneOf:
                      - properties: {kind: {enum: [keypad]}, code: {type: integer, writeOnly: true}}
                      - properties: {kind: {enum: [model]}, code: {type: integer}}
        "204":
          description: Headers only.
          headers:
            X-Count: {schema: {type: integer, minimum: 0}}
            X-Ids: {schema: {type: array, maxItems: 2, items: {type: integer}}}
            X-Mode: {schema: {type: string, enum: ["5", slow]}}
            X-More: {schema: {type: boolean}}
            X-Range: {schema: {type: object}}
            Last-Modified: {schema: {type: string, format: date-time}}
components:
  securitySchemes:
    key: {type: apiKey, in: header, name: X-Key}
  schemas:
    Note:
      type: object
      required: [text, password]
      properties:
        text: {type: string}
        password: {type: string, writeOnly: true}
        colour: {type: string, nullable: true, enum: [red, null]}
        labels: {type: object, additionalProperties: {type: string}}
