"""`check --rules`, and the example host with a plugin that has rules."""

import json
import shutil
import subprocess
import sys
import tempfile
import unittest

from cli_case import BOOK, PROGRAM, SOURCE, CliCase, delimited
from example_case import EXAMPLES

SCHEMAS = tempfile.TemporaryDirectory()
SIGNUP = ("-s", "signup.proto", "-t", "Signup")
OWN = ("-s", "own.proto", "-t", "M")
IMPORT = 'import "buf/validate/validate.proto";'
OLDER = """syntax = "proto2"; package validate; import "google/protobuf/descriptor.proto";
message Rules { optional bool set = 1; }
extend google.protobuf.FieldOptions { optional Rules rules = 1071; }"""


class RulesCase(CliCase):
    def setUp(self):
        super().setUp()
        shutil.copytree(SCHEMAS.name, self.folder, dirs_exist_ok=True)

    def schema(self, body, rest="", syntax='syntax = "proto3";'):
        self.write("own.proto", f"{syntax} {IMPORT} {rest} message M {{ {body} }}")

    def findings(self, *records, options=OWN):
        name = self.write("in.jsonl", "".join(json.dumps(one) + "\n" for one in records))
        with self.start("check", "--rules", *options, name, "--to", "json") as process:
            out, err = process.communicate()
        self.assertIn(process.returncode, (0, 1), err)
        found = json.loads(out)["findings"]
        self.assertEqual(process.returncode, 1 if found else 0)
        return found

    def broken(self, *records, **options):
        found = self.findings(*records, **options)
        return [(one["record"], one["path"], one.get("rule", one["kind"])) for one in found]

    def refused(self, *saying):
        self.fails("check", "--rules", *OWN, saying=saying)

    def edit_validate_proto(self, old, new):
        text = self.read("buf/validate/validate.proto").decode()
        self.assertIn(old, text)
        self.write("buf/validate/validate.proto", text.replace(old, new, 1))


class Findings(RulesCase):
    def test_a_violation_has_its_place_its_message_and_its_rule(self):
        self.write("in.jsonl", '{"email": "a@b", "age": 18}\n{"email": "a", "age": 18}\n')
        outcome = self.dynmsg("check", "--rules", *SIGNUP, "in.jsonl", status=1)
        (line,) = outcome.lines
        self.assertRegex(line, r"^in.jsonl.*record 2.*email: must be a valid .* \[string.email\]$")
        self.assertIn("1 finding in 1 of 2 records", outcome.err)
        self.assertEqual(self.dynmsg("check", *SIGNUP, "in.jsonl").out, "")

    def test_json_names_the_rule_and_tells_a_key_from_its_value(self):
        self.schema("map<string, int32> m = 1 [(buf.validate.field).map.keys.string.max_len = 1];")
        (found,) = self.findings({"m": {"a": 1, 'b"\x1b': 2}})
        self.assertEqual(
            [found[key] for key in ("kind", "path", "rule", "message", "for_key")],
            ["violation", r'm["b\"\033"]', "string.max_len", "must be at most 1 characters", True],
        )

    def test_a_message_from_the_data_cannot_control_the_terminal(self):
        self.schema('string s = 1 [(buf.validate.field).cel_expression = "this"];')
        self.write("in.json", json.dumps({"s": "\x1b[2J\nx"}))
        (line,) = self.dynmsg("check", "--rules", *OWN, "in.json", status=1).lines
        self.assertNotIn("\x1b", line)

    def test_rules_apply_beside_other_findings_and_not_to_damage(self):
        self.write("in.bin", delimited(b"\x0a\x05a", b"\x10\x20\x78\x01"))
        options = (*SIGNUP, "--framing", "delimited", "--from", "binpb", "--to", "json")
        found = self.dynmsg("check", "--rules", *options, "in.bin", status=1).json()["findings"]
        self.assertEqual([one["kind"] for one in found], ["damage", "unknown_field", "violation"])
        self.assertEqual(
            self.broken({"age": 30, "other": 1}, options=SIGNUP)[1:],
            [(1, "email", "string.email_empty")],
        )

    def test_findings_come_in_order_from_all_cores_and_follow_the_filter(self):
        records = [{"email": "a@b", "age": 18 + index % 200} for index in range(20_000)]
        too_old = [index + 1 for index, one in enumerate(records) if one["age"] > 215]
        found = self.broken(*records, options=(*SIGNUP, "--where", "age < 20 || age > 215"))
        self.assertEqual(found, [(number, "age", "uint32.lte") for number in too_old])

    def test_empty_input_has_no_findings(self):
        self.assertEqual(self.broken(options=SIGNUP), [])

    def test_the_list_of_a_record_stops_at_the_cap_and_says_so(self):
        record = {"email": "a@b", "age": 18}
        self.assertEqual(len(self.findings({**record, "tags": [""] * 1000}, options=SIGNUP)), 1000)
        found = self.findings({**record, "tags": [""] * 5000}, options=SIGNUP)
        self.assertEqual(len(found), 1001)
        self.assertIn("more violations", found[-1]["message"])

    def test_an_expression_that_fails_is_a_finding_of_its_record(self):
        self.schema('int32 n = 1 [(buf.validate.field).cel_expression = "6 / this > 2"];')
        self.assertEqual(
            self.broken({}, {"n": 1}, {"n": 6}), [(1, "n", "rule_error"), (3, "n", "6 / this > 2")]
        )


class Rules(RulesCase):
    def test_presence_follows_the_syntax(self):
        body = "int32 n = 1 [(buf.validate.field).int32.gt = 0];"
        self.schema(body, syntax='edition = "2023";')
        self.assertEqual(self.broken({}, {"n": 0}), [(2, "n", "int32.gt")])
        self.schema(body)
        self.assertEqual(self.broken({}), [(1, "n", "int32.gt")])

    def test_rules_are_found_through_cycles_and_on_extensions(self):
        self.schema(
            "optional A a = 1; extensions 9;",
            """message A { repeated M back = 1; }
            extend M { optional int32 n = 9 [(buf.validate.field).int32.gt = 0]; }""",
            'syntax = "proto2";',
        )
        record = {"a": {"back": [{}, {"[n]": 0}]}}
        self.assertEqual(self.broken(record), [(1, "a.back[1].(n)", "int32.gt")])

    def test_a_recursive_type_without_rules_has_none(self):
        self.schema(
            "Tree tree = 1 [(buf.validate.field).required = true];",
            "message Tree { repeated Tree children = 1; }",
        )
        self.assertEqual(self.broken({"tree": {"children": [{}]}}), [])
        self.fails("check", "--rules", "-s", "own.proto", "-t", "Tree", saying="no buf.validate")

    def test_a_long_list_is_unique_or_not(self):
        self.schema("repeated string s = 1 [(buf.validate.field).repeated.unique = true];")
        words = [f"w{index}" for index in range(5000)]
        self.assertEqual(
            self.broken({"s": words}, {"s": [*words, "w77"]}), [(2, "s", "repeated.unique")]
        )

    def test_a_pattern_on_bytes_needs_utf8(self):
        self.schema('bytes b = 1 [(buf.validate.field).bytes.pattern = "a"];')
        self.assertEqual(self.broken({"b": "YQ=="}, {"b": "Yf8="}), [(2, "b", "rule_error")])

    def test_addresses_follow_the_rfcs_where_the_oracle_does_not(self):
        self.schema("string s = 1 [(buf.validate.field).string.uri_ref = true];")
        found = self.broken({"s": "http://[::ffff:1.2.3.4]/"}, {"s": "s:a#b#c"})
        self.assertEqual(found, [(2, "s", "string.uri_ref")])
        self.schema("string s = 1 [(buf.validate.field).string.ip_prefix = true];")
        found = self.broken({"s": "::1/128"}, {"s": "::1:/128"})
        self.assertEqual(found, [(2, "s", "string.ip_prefix")])

    def test_a_newer_standard_rule_runs_as_its_declared_cel(self):
        self.edit_validate_proto(
            "message StringRules {",
            """message StringRules { optional bool loud = 900 [(predefined).cel = {
              id: "string.loud" expression: "this == this.upperAscii()"}];""",
        )
        self.schema("string s = 1 [(buf.validate.field).string = {loud: true min_len: 1}];")
        self.assertEqual(self.broken({"s": "A"}, {"s": "a"}), [(2, "s", "string.loud")])


class Refusals(RulesCase):
    def test_a_wrong_rule_is_refused_before_any_record(self):
        for field, rule, saying in [
            ("int64", "int32.gt = 0", "use int64 rules"),
            ("repeated string", "string.min_len = 1", "repeated.items"),
            ("repeated M", "repeated.unique = true", "unique"),
            ("string", 'string.pattern = "("', "invalid regular expression"),
            ("string", 'cel_expression = "this.isEmial()"', "did you mean isEmail?"),
            ("string", 'cel_expression = "this > 1"', "cannot compare"),
            ("string", 'cel_expression = "size(this)"', "not a bool or a string"),
            ("string", 'cel = {id: "none"}', 'rule "none"'),
        ]:
            with self.subTest(rule):
                self.schema(f"{field} f = 1 [(buf.validate.field).{rule}];")
                self.refused("own.proto", "M.f", saying)

    def test_a_wrong_oneof_rule_is_refused(self):
        for fields, saying in [('"b"', '"b"'), ('"a", "a"', "twice"), ("", "no field")]:
            self.schema(
                f"int32 a = 1; option (buf.validate.message).oneof = {{fields: [{fields}]}};"
            )
            self.refused(saying)

    def test_a_wrong_pattern_of_a_predefined_rule_is_refused(self):
        self.schema(
            'optional string s = 1 [(buf.validate.field).string.(shape) = "["];',
            """extend buf.validate.StringRules { optional string shape = 1001
              [(buf.validate.predefined).cel = {id: "s" expression: "this.matches(rule)"}]; }""",
            'syntax = "proto2";',
        )
        self.refused("M.s", "invalid regular expression")

    def test_a_newer_rule_without_cel_is_refused(self):
        self.edit_validate_proto("message BoolRules {", "message BoolRules {optional bool x = 900;")
        self.schema("bool b = 1 [(buf.validate.field).bool.x = true];")
        self.refused("buf.validate.BoolRules.x", "no CEL")

    def test_a_rule_that_the_copy_of_validate_proto_lacks_is_refused(self):
        self.dynmsg("compile", "-s", "signup.proto", "-o", "all.binpb")
        as_set = ("-t", "google.protobuf.FileDescriptorSet")
        files = self.dynmsg("convert", *as_set, "all.binpb", "--to", "json").json()["file"]

        def find(elements, name):
            return next((at, one) for at, one in enumerate(elements) if one["name"] == name)

        index, file = find(files, "buf/validate/validate.proto")
        kind, rules = find(file["messageType"], "StringRules")
        for path, number in [
            (f"message_type[{kind}].field[{find(rules['field'], 'email')[0]}]", 900),
            (f"extension[{find(file['extension'], 'field')[0]}]", 1900),
        ]:
            place = f"file[{index}].{path}.number"
            self.dynmsg("set", *as_set, f"{place}={number}", "all.binpb", "-o", "cut.binpb")
            options = ("-s", "cut.binpb", "-t", "Signup")
            self.fails("check", "--rules", *options, saying=("Signup.email", "does not declare"))

    def test_a_schema_without_rules_is_an_error(self):
        self.fails("check", "--rules", *BOOK, "books.jsonl", saying="no buf.validate rules")

    def test_older_rules_are_an_error_alone_and_a_warning_beside_newer_ones(self):
        self.write("older.proto", OLDER)
        older = "int32 a = 1 [(validate.rules).set = true];"
        self.schema(older, 'import "older.proto";')
        self.refused("older validate.rules")
        self.schema(
            older + "int32 b = 2 [(buf.validate.field).int32.lt = 1];", 'import "older.proto";'
        )
        self.assertIn("validate.rules of M.a", self.dynmsg("check", "--rules", *OWN).err)


class PluginHost(RulesCase):
    def host(self, rule, *orders):
        """Runs the host with a till whose order has the rule."""
        plugins = SOURCE / "tools/examples/plugins"
        source = (plugins / "till.proto").read_text().replace("import", IMPORT + " import")
        self.write("till.proto", source.replace("id = 1", f"id = 1 [(buf.validate.field).{rule}]"))
        data = self.dynmsg("compile", "-s", "till.proto", "-I", ".", "-I", plugins / "v1").data
        self.write(
            "set.c",
            f"unsigned char descriptor_set[] = {{{','.join(map(str, data))}}};"
            "unsigned descriptor_set_len = sizeof descriptor_set;",
        )
        build = ["cc", "-shared", "-fPIC", f"-I{SOURCE}/include", plugins / "till.c", "set.c"]
        subprocess.run([*build, "-o", "till.so"], cwd=self.folder, check=True)
        command = [EXAMPLES / "plugins/plugin_host", self.folder / "till.so", "pricing_1.so"]
        lines = "".join(f'Order {{"id": {number}, "items": ["tea"]}}\n' for number in orders)
        return subprocess.run(command, input=lines, capture_output=True, text=True)

    def test_an_invalid_message_is_refused_and_the_next_goes_through(self):
        done = self.host("uint64.gt = 0", 0, 1)
        self.assertEqual(done.stderr, "error: line 1: id: must be greater than 0 [uint64.gt]\n")
        self.assertEqual(done.stdout, "till.Receipt price { order: 1 cents: 300 }\n")
        self.assertEqual(done.returncode, 2)

    def test_a_plugin_with_a_wrong_rule_is_not_loaded(self):
        done = self.host("string.len = 1", 1)
        self.assertIn("till.Order.id: string rules do not apply", done.stderr)
        self.assertEqual((done.returncode, done.stdout), (2, ""))


if __name__ == "__main__":
    if status := subprocess.call([SOURCE / "tools/dev/rules-schemas", PROGRAM, SCHEMAS.name]):
        sys.exit(status)
    unittest.main()
