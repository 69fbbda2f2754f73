<?xml version="1.0" encoding="UTF-8"?>
<testsuites tests="5" failures="3" errors="0" time="0.330039">
	<testsuite tests="4" failures="2" time="0.006000" name="shop/cart" timestamp="2027-01-01T02:32:49Z">
		<properties>
			<property name="go.version" value="go1.26.3 linux/amd64"></property>
		</properties>
		<testcase classname="shop/cart" name="TestTotal/two_items" time="0.000000">
			<failure message="Failed" type="">=== RUN   TestTotal/two_items&#xA;    cart_test.go:4: got 21, want 20&#xA;--- FAIL: TestTotal/two_items (0.00s)&#xA;</failure>
		</testcase>
		<testcase classname="shop/cart" name="TestTotal" time="0.000000">
			<failure message="Failed" type="">=== RUN   TestTotal&#xA;--- FAIL: TestTotal (0.00s)&#xA;</failure>
		</testcase>
		<testcase classname="shop/cart" name="TestLater" time="0.000000">
			<skipped message="=== RUN   TestLater&#xA;    cart_test.go:6: &#xA;--- SKIP: TestLater (0.00s)&#xA;"></skipped>
		</testcase>
		<testcase classname="shop/cart" name="TestEmpty" time="0.000000"></testcase>
	</testsuite>
	<testsuite tests="1" failures="1" time="0.007000" name="shop/tax" timestamp="2027-01-01T02:32:49Z">
		<properties>
			<property name="go.version" value="go1.26.3 linux/amd64"></property>
		</properties>
		<testcase classname="shop/tax" name="TestTotal" time="0.000000">
			<failure message="Failed" type="">=== RUN   TestTotal&#xA;    tax_test.go:4: no rate&#xA;--- FAIL: TestTotal (0.00s)&#xA;</failure>
		</testcase>
	</testsuite>
</testsuites>