"""Prints what other people's libraries read in a report."""

import json
import sys

import attr
import jsonschema
import junitparser
import sarif_om

# The class of each property that holds objects.
SARIF_CLASSES = {
    "runs": "Run", "tool": "Tool", "driver": "ToolComponent", "rules": "ReportingDescriptor",
    "shortDescription": "MultiformatMessageString", "fullDescription": "MultiformatMessageString",
    "help": "MultiformatMessageString", "defaultConfiguration": "ReportingConfiguration",
    "invocations": "Invocation", "results": "Result", "message": "Message", "locations": "Location",
    "logicalLocations": "LogicalLocation", "physicalLocation": "PhysicalLocation",
    "artifactLocation": "ArtifactLocation", "region": "Region"}


def as_sarif(value, name):
    """The classes are generated from the schema, and refuse an unknown or a missing property."""
    if isinstance(value, list):
        return [as_sarif(item, name) for item in value]
    made = getattr(sarif_om, name)
    fields = {field.metadata["schema_property_name"]: field.name for field in attr.fields(made)}
    return made(**{fields[key]: as_sarif(item, SARIF_CLASSES[key]) if key in SARIF_CLASSES else item
                   for key, item in value.items()})


def sarif(path):
    run = as_sarif(json.load(open(path)), "SarifLog").runs[0]
    for result in run.results:
        assert run.tool.driver.rules[result.rule_index].id == result.rule_id
        place = result.locations[0].physical_location
        print(result.level, result.rule_id, f"{place.artifact_location.uri}:{place.region.start_line}")


def junit(path):
    for suite in junitparser.JUnitXml.fromfile(path):
        stated = suite.tests, suite.failures, suite.skipped
        suite.update_statistics()
        assert stated == (suite.tests, suite.failures, suite.skipped)
        print(suite.name, f"failures={suite.failures} skipped={suite.skipped}")


def closed(schema):
    """The same schema, refusing any key that it does not describe."""
    if isinstance(schema, list):
        return [closed(item) for item in schema]
    if not isinstance(schema, dict):
        return schema
    strict = {"additionalProperties": False} if "properties" in schema else {}
    return strict | {key: closed(item) for key, item in schema.items()}


def schema(path, *documents):
    for document in documents:
        jsonschema.validate(json.load(open(document)), closed(json.load(open(path))))


{"sarif": sarif, "junit": junit, "schema": schema}[sys.argv[1]](*sys.argv[2:])
