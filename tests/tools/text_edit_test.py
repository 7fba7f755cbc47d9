"""Text files: `set` keeps their layout, and their headers name their type."""

import gzip
import unittest

from cli_case import CliCase

SCHEMA = """
syntax = "proto3";
package cfg;
import "google/protobuf/any.proto";
message Pool {
  reserved "old";
  int32 size = 1;
  string name = 2;
  Pool child = 3;
  repeated int32 ports = 4;
  repeated Pool pools = 5;
  map<string, int32> caps = 6;
  oneof mode { int32 fixed = 7; Pool like = 8; }
  google.protobuf.Any extra = 9;
  float load = 10;
}
"""
POOL = ("-s", "pool.proto", "-t", "Pool")
HEADER = "# proto-file: pool.proto\n# proto-message: Pool\n"


class TextCase(CliCase):
    def setUp(self):
        super().setUp()
        self.write("pool.proto", SCHEMA)


class Layout(TextCase):
    def check(self, *cases):
        """Each is a text, the edits with bars between them, and the text after them."""
        for before, edits, after in cases:
            with self.subTest(before=before, edits=edits):
                name = self.write("p.txtpb", before)
                self.dynmsg("set", *POOL, *edits.split("|"), name, "-o", name)
                self.assertEqual(self.read(name).decode(), after)

    def test_only_the_value_changes(self):
        self.check(
            ("# a\nname:'x' ;\n\nsize : 4  # b\n", "size=6", "# a\nname:'x' ;\n\nsize : 6  # b\n"),
            ("size: 0x10 load: 1.50f\n", "size=16|load=1.5", "size: 0x10 load: 1.50f\n"),
            ("size: 4  # b\n", "size=0", "size: 0  # b\n"),
            ("name: 'a#'\n  'b' # c\n", "name=d", 'name: "d" # c\n'),
            ("child: < size: 1, >\n", "child.size=2", "child: < size: 2, >\n"),
            ("old: 1\n99: 2\nsize: 1\n", "size=2", "old: 1\n99: 2\nsize: 2\n"),
            ("size: 1", "size=2", "size: 2"),
        )

    def test_a_new_field_is_laid_out_like_its_neighbours(self):
        self.check(
            ("size: 1 # a\n# end\n", "name=x", 'size: 1 # a\nname: "x"\n# end\n'),
            ("child {\n\tsize: 1;\n}\n", "child.load=2", "child {\n\tsize: 1;\n\tload: 2;\n}\n"),
            ("child { size: 1 }\n", "child.load=2", "child { size: 1 load: 2 }\n"),
            ("child <>\n", "child.size=2", "child < size: 2 >\n"),
            ("child {\n  # a\n}\n", "child.size=2", "child {\n  # a\n  size: 2\n}\n"),
            ("# a", "child.size=2", "# a\nchild {\n  size: 2\n}\n"),
            ("", "size=2", "size: 2\n"),
        )

    def test_line_ends_and_a_byte_order_mark_stay(self):
        self.check(
            (
                "\ufeff# a\r\nsize: 1 # b\r\nload: 1\r\n",
                "--clear=load|size=2|child.size=3",
                "\ufeff# a\r\nsize: 2 # b\r\nchild {\r\n  size: 3\r\n}\r\n",
            ),
            ("# a\rsize: 1\r", "load=2", "# a\rsize: 1\rload: 2\r"),
        )

    def test_lists_keep_their_form(self):
        self.check(
            ("ports: [1, 2] # a\n", "ports[+]=3|ports[0]=0", "ports: [0, 2, 3] # a\n"),
            ("ports: [1, 1, 2]\n", "--clear=ports[-1]", "ports: [1, 1]\n"),
            ("ports: []\n", "ports[+]=3", "ports: [3]\n"),
            ("ports: [\n  1 # a\n]\n", "ports[+]=2", "ports: [\n  1, # a\n  2\n]\n"),
            ("ports: 1\nsize: 1\n", "ports[+]=2", "ports: 1\nports: 2\nsize: 1\n"),
            ("ports: 1 # a\nports: 1 # b\n", "--clear=ports[0]", "ports: 1 # b\n"),
            (
                "ports: 1 # a\nports: 3 # b\n",
                "ports=[1, 2, 3]",
                "ports: 1 # a\nports: 2\nports: 3 # b\n",
            ),
            (
                "pools: [{size: 1}, <size: 2>]\n",
                "pools[*].size=3",
                "pools: [{size: 3}, <size: 3>]\n",
            ),
        )

    def test_maps_keep_their_order(self):
        z, a = "caps { value: 1 key: 'z' } # z\n", "caps { key: 'a' }\n"
        self.check(
            (z + a, 'caps["z"]=5', z.replace("1", "5") + a),
            (z + a, 'caps["a"]=5', z + "caps { key: 'a' value: 5 }\n"),
            (z + a + z, '--clear=caps["z"]', a),
            (z + z, 'caps["z"]=5', z + z.replace("1", "5")),
            (z, 'caps["b"]=2', z + 'caps {\n  key: "b"\n  value: 2\n}\n'),
        )

    def test_a_member_of_a_oneof_takes_the_place_of_another(self):
        self.check(("like { size: 1 } # a\nsize: 1\n", "fixed=0", "fixed: 0 # a\nsize: 1\n"))

    def test_a_cleared_field_takes_only_its_own_lines_along(self):
        self.check(
            ("# a\nchild {\n  # b\n} # c\n# d\nsize: 1\n", "--clear=child", "# a\n# d\nsize: 1\n"),
            ("size: 1, load: 2 # a\n", "--clear=size", "load: 2 # a\n"),
            ("size: 0\nload: 2\n", "--clear=size", "load: 2\n"),
        )

    def test_an_expanded_any_is_edited_where_it_stands(self):
        text = "extra {\n  [example.com/cfg.Pool] {\n    load: 1 # a\n    size: 1\n  }\n}\n"
        self.check(
            (text, "--unpack-any|extra.size=2", text.replace("size: 1", "size: 2")),
            (text, "--unpack-any|--clear=..size", text.replace("    size: 1\n", "")),
        )

    def test_compressed_and_framed_text_keeps_its_comments_too(self):
        name = self.write("p.txtpb.gz", gzip.compress(b"size: 1 # a\n"))
        self.dynmsg("set", *POOL, "size=2", name, "-o", name)
        self.assertEqual(gzip.decompress(self.read(name)), b"size: 2 # a\n")
        lines = ("--from", "txtpb", "--framing", "lines")
        outcome = self.dynmsg("set", *POOL, *lines, "size=2", stdin="load: 1 # a\nsize:1\n")
        self.assertEqual(outcome.out, "load: 1 size: 2 # a\nsize:2\n")

    def test_an_edit_that_loses_a_required_field_is_refused(self):
        self.write("r.proto", 'syntax = "proto2"; message R { required int32 id = 1; }')
        name = self.write("r.txtpb", "id: 1 # a\n")
        self.fails(
            "set", "-s", "r.proto", "-t", "R", "--clear=id", name, "-o", name, saying="required"
        )
        self.assertEqual(self.read(name), b"id: 1 # a\n")


class Headers(TextCase):
    def size(self, text, *flags, name="p.txtpb"):
        return self.dynmsg("get", *flags, "size", self.write(name, text + "size: 4\n")).lines

    def test_they_stand_in_for_the_flags_in_every_command(self):
        name = self.write("p.txtpb", HEADER + "size: 4\n")
        for command in (
            "show",
            "check",
            "hash",
            "stats",
            "uniq",
            "set size=5",
            "convert --to json",
        ):
            with self.subTest(command):
                self.assertEqual(
                    self.dynmsg(*command.split(), name).out,
                    self.dynmsg(*command.split(), *POOL, name).out,
                )
        self.dynmsg("diff", name, self.write("p.binpb", b"\x08\x04"))

    def test_they_are_read_as_people_write_them(self):
        self.assertEqual(self.size("\ufeff# a\r\n\r\n" + HEADER.replace("\n", " \r\n")), ["4"])
        self.assertEqual(self.size(HEADER.replace(": Pool", ": cfg.Pool"), name="P.TXTPB"), ["4"])
        self.assertEqual(self.size(HEADER, "--from", "txtpb", name="p.cfg"), ["4"])
        name = self.write("p.txtpb.gz", gzip.compress(f"{HEADER}size: 4".encode()))
        self.assertEqual(self.dynmsg("get", "size", name).lines, ["4"])

    def test_a_file_that_the_search_path_has_need_not_be_at_hand(self):
        header = "# proto-file: google/protobuf/duration.proto\n# proto-message: Duration\n"
        name = self.write("d.txtpb", header + "seconds: 2")
        self.assertEqual(self.dynmsg("convert", "--to", "json", name).json(), "2s")

    def test_an_import_brings_the_types_of_payloads(self):
        self.write("note.proto", 'syntax = "proto3"; message Note {}')
        body = "extra { [type.googleapis.com/Note] {} }\n"
        self.assertEqual(self.size(HEADER + "# proto-import: note.proto\n" + body), ["4"])
        self.fails("show", self.write("p.txtpb", HEADER + body), saying="Note")

    def test_each_flag_wins_over_its_line(self):
        self.assertEqual(self.size(HEADER.replace("pool.", "gone."), "-s", "pool.proto"), ["4"])
        self.assertEqual(self.size(HEADER.replace(": Pool", ": Gone"), "-t", "Pool"), ["4"])

    def test_an_unusable_header_fails_only_a_command_that_has_no_type(self):
        text = "# proto-file: gone.proto\n# proto-message: Gone\nseconds: 2 # a\n"
        name = self.write("p.txtpb", text)
        self.fails("show", name, saying=["p.txtpb", "gone.proto"])
        self.assertEqual(self.dynmsg("get", "-t", "Duration", "seconds", name).lines, ["2"])
        self.assertEqual(self.dynmsg("convert", name).out, text)

    def test_convert_still_copies_text_that_it_is_given_no_type_for(self):
        text = HEADER + "size: 4 # a\n"
        self.dynmsg("convert", self.write("p.txtpb", text), "-o", "p.txtpb.gz")
        self.assertEqual(gzip.decompress(self.read("p.txtpb.gz")).decode(), text)

    def test_a_header_names_only_a_file_under_its_folder_or_an_import_path(self):
        self.write("in/sub/pool.proto", SCHEMA)
        (self.folder / "in/link.proto").symlink_to("../pool.proto")
        for file in ("pool.proto", "../pool.proto", self.folder / "pool.proto", "link.proto"):
            with self.subTest(file):
                header = HEADER.replace("pool.proto", str(file))
                self.fails("show", self.write("in/p.txtpb", header), saying="no file under")
                self.assertEqual(self.size(header, "-I", ".", name="in/p.txtpb"), ["4"])
        self.assertEqual(self.size(HEADER.replace("pool.", "sub/pool."), name="in/p.txtpb"), ["4"])

    def test_files_whose_headers_disagree_are_refused(self):
        self.fails(
            "hash", self.write("p.txtpb", HEADER), "shelf.txtpb", saying=["Shelf", "cfg.Pool"]
        )


if __name__ == "__main__":
    unittest.main()
