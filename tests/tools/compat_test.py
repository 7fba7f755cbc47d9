import unittest

from cli_case import CliCase, delimited, varint

OLD = "syntax = 'proto3'; package shop; message Order { int64 id = 1; string note = 2; }"
NEW = "syntax = 'proto3'; package shop; message Order { int32 id = 1; string remark = 2; }"
PAIR = ("old.proto", "new.proto")


class CompatTest(CliCase):
    def setUp(self):
        super().setUp()
        self.write("old.proto", OLD)
        self.write("new.proto", NEW)
        self.write("orders.bin", delimited(*(b"\x08" + varint(n) for n in (7, 2**32 + 5, 9))))

    def test_a_harmless_change_exits_0(self):
        self.write("new.proto", OLD.replace("}", "bool paid = 3; }"))
        outcome = self.dynmsg("compat", *PAIR)
        self.assertEqual((outcome.out, outcome.err), ("", "no findings\n"))

    def test_findings_are_listed_by_path_and_exit_1(self):
        self.assertEqual(
            self.dynmsg("compat", *PAIR, status=1).lines,
            [
                "shop.Order.id: int64 became int32 [json, values]",
                "shop.Order.note: it was renamed to remark, or its number 2 is reused [json]",
            ],
        )

    def test_only_chooses_the_harms_that_count(self):
        self.assertEqual(self.dynmsg("compat", "--only", "wire", *PAIR).lines, [])
        only = ("--only", "wire", "--only", "values")
        self.assertEqual(len(self.dynmsg("compat", *only, *PAIR, status=1).lines), 1)
        self.fails("compat", "--only", "text", *PAIR, saying="values")

    def test_warnings_leave_the_exit_status_alone(self):
        self.write("old.proto", OLD.replace("}", "reserved 7; }"))
        self.write("new.proto", OLD)
        outcome = self.dynmsg("compat", *PAIR)
        self.assertEqual(outcome.out, "")
        self.assertEqual(outcome.err, "warning: shop.Order: it no longer reserves 7\nno findings\n")

        self.write("new.proto", OLD.replace("string note = 2;", "reserved 7;"))
        report = self.dynmsg(
            "compat", "--only", "wire", "--to", "json", "-t", "Order", *PAIR
        ).json()
        self.assertEqual([warning["path"] for warning in report["warnings"]], ["shop.Order.note"])
        self.assertTrue(report["compatible"])

    def test_data_names_the_records_that_change(self):
        outcome = self.dynmsg(
            "compat", "-t", "Order", "--framing", "delimited", *PAIR, "orders.bin", status=1
        )
        self.assertEqual(outcome.lines[2:], ["orders.bin: record 2, id: 4294967301 becomes 5"])
        self.assertEqual(outcome.err, "2 findings; 1 of 3 records would change\n")

    def test_the_json_report_has_findings_and_changes(self):
        self.write("orders.jsonl", '{"id": "1"}\n{"note": "x"}\n')
        arguments = ("-t", "Order", "--to", "json", *PAIR, "orders.jsonl")
        report = self.dynmsg("compat", *arguments, status=1).json()
        self.assertEqual(
            report["findings"][0],
            {
                "path": "shop.Order.id",
                "message": "int64 became int32",
                "wire": False,
                "json": True,
                "values": True,
            },
        )
        self.assertEqual([change["record"] for change in report["changes"]], [2])
        self.assertEqual((report["records"], report["changed_records"]), (2, 1))
        self.assertFalse(report["compatible"])

    def test_a_renamed_type_is_named_by_a_flag(self):
        self.write("new.proto", OLD.replace("Order", "Purchase"))
        self.fails("compat", "-t", "Order", *PAIR, saying=["new.proto", "--new-type"])
        self.dynmsg("compat", "-t", "Order", "--new-type", "Purchase", *PAIR)

    def test_folders_are_compared_with_their_own_imports(self):
        for folder, text in (("v1", OLD), ("v2", NEW)):
            self.write(f"{folder}/shop/order.proto", text)
            self.write(f"{folder}/api.proto", "syntax = 'proto3'; import 'shop/order.proto';")
        self.assertEqual(len(self.dynmsg("compat", "v1", "v2", status=1).lines), 2)

    def test_trouble_exits_2(self):
        self.fails("compat", "old.proto", "absent.proto", saying="absent.proto")
        self.fails("compat", *PAIR, "orders.bin", saying="-t TYPE")
        self.write("cut.binpb", b"\x08")
        self.fails("compat", "-t", "Order", *PAIR, "cut.binpb", saying="cut.binpb")


if __name__ == "__main__":
    unittest.main()
