<?xml version="1.0" encoding="UTF-8" ?>
<testsuites name="vitest tests" tests="3" failures="2" errors="0" time="0.03028325">
    <testsuite name="cart.test.js" timestamp="2027-01-01T02:33:01.534Z" hostname="shop" tests="3" failures="2" errors="0" skipped="0" time="0.03028325">
        <testcase classname="cart.test.js" name="adds 1" time="0.006789802">
            <failure message="expected 21 to be 20 // Object.is equality" type="AssertionError">
AssertionError: expected 21 to be 20 // Object.is equality

- Expected
+ Received

- 20
+ 21

 ❯ cart.test.js:2:47
            </failure>
        </testcase>
        <testcase classname="cart.test.js" name="adds 2" time="0.000954113">
            <failure message="expected 21 to be 20 // Object.is equality" type="AssertionError">
AssertionError: expected 21 to be 20 // Object.is equality

- Expected
+ Received

- 20
+ 21

 ❯ cart.test.js:2:47
            </failure>
        </testcase>
        <testcase classname="cart.test.js" name="leaks" time="0.021236804">
        </testcase>
    </testsuite>
</testsuites>
