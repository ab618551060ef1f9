openapi: 3.0.3
info: {title: Clinic, version: "1"}
paths:
  /owners:
    get:
      operationId: listOwners
      tags: [owners]
      parameters:
        - {name: filter, in: query, style: deepObject, schema: {type: object, properties: {city: {type: string}}}}
        - {name: page.size, in: query, schema: {type: integer}}
        - {name: tags, in: query, schema: {type: array, items: {type: string}}}
      responses: {"200": {description: Owners}}
  /owners/{ownerId}:
    parameters: [{name: ownerId, in: path, required: true, schema: {type: integer}}]
    get: {operationId: getOwner, tags: [owners], responses: {"200": {description: An owner}}}
    delete: {operationId: deleteOwner, tags: [owners], responses: {"204": {description: Deleted}}}
  /pets:
    post:
      operationId: addPet
      tags: [pets]
      requestBody:
        content:
          application/json:
            schema:
              type: object
              properties:
                name: {type: string}
                tags: {type: array, items: {oneOf: [{type: object, properties: {label: {type: string}}}, {type: string}]}}
      responses: {"201": {description: Added}}
