"""Reduces the document's JSON Schemas to what both languages can say."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

Schema = dict[str, Any]
SCALARS = ("string", "integer", "number", "boolean")


@dataclass(frozen=True)
class Type:
    """`kind` is one of SCALARS, `any`, `list`, `map`, or the name of a definition."""

    kind: str
    nullable: bool = False
    item: "Type | None" = None


@dataclass(frozen=True)
class Field:
    key: str
    type: Type
    required: bool
    about: str


@dataclass(frozen=True)
class Definition:
    """A record if it has `fields`, a choice of strings if it has `choices`, or else an alias."""

    about: str
    fields: list[Field] | None = None
    choices: list[str] | None = None
    alias: Type = Type("any")


def camel(words: str) -> str:
    spaced = "".join(letter if letter.isalnum() else " " for letter in words)
    return "".join(word[0].upper() + word[1:] for word in spaced.split())


def about(schema: Schema) -> str:
    return " ".join(schema.get("description", "").split())


def as_object(schema: Schema | bool) -> Schema:
    return schema if isinstance(schema, dict) else {}


def variants(schema: Schema) -> list[Schema]:
    return [as_object(it) for it in schema.get("oneOf", []) + schema.get("anyOf", [])]


class Reader:
    def __init__(self, document: Schema) -> None:
        query = document["paths"]["/admin/wait"]["get"]["parameters"]
        wait = {
            "description": "The conditions of a wait. All must hold.",
            "properties": {parameter["name"]: parameter["schema"] for parameter in query},
        }
        self.schemas: dict[str, Schema] = {**document["components"]["schemas"], "Wait": wait}
        self.definitions: dict[str, Definition] = {}
        for name, schema in self.schemas.items():
            self.define(name, as_object(schema))

    def target(self, schema: Schema) -> Schema:
        return as_object(self.schemas[schema["$ref"].split("/")[-1]]) if "$ref" in schema else {}

    def choices(self, schema: Schema) -> list[str] | None:
        if options := variants(schema) or ([self.target(schema)] if "$ref" in schema else []):
            found = [self.choices(option) for option in options]
            return list(dict.fromkeys(c for it in found for c in it or [])) if all(found) else None
        listed = schema.get("enum", [schema.get("const")])
        return listed if all(isinstance(choice, str) for choice in listed) else None

    def is_record(self, schema: Schema) -> bool:
        if options := variants(schema):
            return all(self.is_record(it) or self.is_record(self.target(it)) for it in options)
        return "properties" in schema or schema.get("additionalProperties") is False

    def properties(self, schema: Schema) -> Iterator[tuple[str, Schema]]:
        """Go has no unions, so a record has the properties of all its variants."""
        for key, value in schema.get("properties", {}).items():
            yield key, as_object(value)
        for part in filter(None, [self.target(schema), *variants(schema)]):
            yield from self.properties(part)

    def required(self, schema: Schema) -> set[str]:
        keys = {*schema.get("required", []), *self.target(schema).get("required", [])}
        options = [self.required(option) for option in variants(schema)]
        return keys | (set.intersection(*options) if options else set())

    def define(self, name: str, schema: Schema) -> None:
        if choices := self.choices(schema):
            self.definitions[name] = Definition(about(schema), choices=choices)
        elif self.is_record(schema):
            self.definitions[name] = Definition(about(schema), list(self.fields(name, schema)))
        else:
            self.definitions[name] = Definition(about(schema), alias=self.type(name, schema))

    def fields(self, record: str, schema: Schema) -> Iterator[Field]:
        found: dict[str, list[Schema]] = {}
        for key, value in self.properties(schema):
            found.setdefault(key, []).append(value)
        for key, values in sorted(found.items()):
            alike = len(values) == 1
            kind = self.type(record + camel(key), values[0] if alike else {"anyOf": values})
            yield Field(key, kind, key in self.required(schema), about(values[0]) if alike else "")

    def type(self, name: str, schema: Schema) -> Type:
        """`name` is for a record or a choice that has none of its own."""
        if "$ref" in schema:
            return Type(schema["$ref"].split("/")[-1])
        if options := variants(schema):
            return self.either(name, options)
        listed = schema.get("type", [])
        kinds = {listed} if isinstance(listed, str) else set(listed)
        nullable, kinds = "null" in kinds, kinds - {"null"}
        if self.choices(schema) or self.is_record(schema):
            return replace(self.name(name, schema), nullable=nullable)
        if kinds == {"array"}:
            return Type(
                "list", nullable, self.type(f"{name}Item", as_object(schema.get("items", {})))
            )
        if kinds == {"object"}:
            value = as_object(schema.get("additionalProperties", {}))
            return Type("map", nullable, self.type(f"{name}Value", value))
        return Type(kinds.pop(), nullable) if len(kinds) == 1 else Type("any")

    def either(self, name: str, options: list[Schema]) -> Type:
        values = [option for option in options if option.get("type") != "null"]
        shapes = [{k: v for k, v in it.items() if k != "description"} for it in values]
        if all(shape == shapes[0] for shape in shapes):
            kind = self.type(name, shapes[0])
        elif self.choices({"anyOf": values}):
            kind = self.name(name, {"anyOf": values})
        elif all(self.is_text(value) for value in values):
            kind = Type("string", any("null" in value.get("type", "") for value in values))
        else:
            return Type("any")
        return replace(kind, nullable=kind.nullable or len(values) < len(options))

    def is_text(self, schema: Schema) -> bool:
        kind = schema.get("type") or self.target(schema).get("type")
        return kind in ("string", ["string", "null"])

    def name(self, name: str, schema: Schema) -> Type:
        name += "Field" if name in self.schemas else ""
        self.define(name, schema)
        return Type(name)


def read(document: Schema) -> dict[str, Definition]:
    return dict(sorted(Reader(document).definitions.items()))
