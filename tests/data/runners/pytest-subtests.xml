<?xml version="1.0" encoding="utf-8"?><testsuites name="pytest tests"><testsuite name="pytest" errors="0" failures="4" skipped="0" tests="6" time="0.042" timestamp="2027-01-01T02:32:28.283824+00:00" hostname="shop"><testcase classname="tests.test_cart.Cart" name="test_sizes" time="0.023"><failure message="AssertionError: 2 != 1">self = &lt;test_cart.Cart testMethod=test_sizes&gt;

    def test_sizes(self):
        for size in (1, 2, 3):
            with self.subTest(size=size):
&gt;               self.assertEqual(size, 1)
E               AssertionError: 2 != 1

tests/test_cart.py:8: AssertionError</failure><failure message="AssertionError: 3 != 1">self = &lt;test_cart.Cart testMethod=test_sizes&gt;

    def test_sizes(self):
        for size in (1, 2, 3):
            with self.subTest(size=size):
&gt;               self.assertEqual(size, 1)
E               AssertionError: 3 != 1

tests/test_cart.py:8: AssertionError</failure></testcase><testcase classname="tests.test_cart" name="test_rates" time="0.003"><failure message="assert 5 == 7">subtests = &lt;_pytest.subtests.Subtests object at 0x7f8f4a2a3d10&gt;

    def test_rates(subtests):
        with subtests.test(msg="low rate", rate=5):
&gt;           assert 5 == 7
E           assert 5 == 7

tests/test_cart.py:13: AssertionError</failure><failure message="contains 1 failed subtest">contains 1 failed subtest</failure></testcase></testsuite></testsuites>