<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="jest tests" tests="1" failures="1" errors="0" time="0.461">
  <testsuite name="cart" errors="0" failures="1" skipped="0" timestamp="2027-01-01T02:32:58" time="0.236" tests="1">
    <testcase classname="cart adds up" name="cart adds up" time="0.005">
      <failure>Error: expect(received).toBe(expected) // Object.is equality

Expected: 20
Received: 21
    at Object.toBe (/shop/cart.test.js:2:36)
    at Promise.finally.completed (/shop/node_modules/jest-circus/build/jestAdapterInit.js:1834:28)
    at new Promise (&lt;anonymous&gt;)
    at callAsyncCircusFn (/shop/node_modules/jest-circus/build/jestAdapterInit.js:1774:10)
    at _callCircusTest (/shop/node_modules/jest-circus/build/jestAdapterInit.js:1167:40)
    at _runTestInContext (/shop/node_modules/jest-circus/build/jestAdapterInit.js:1103:3)
    at runTestWithContext (/shop/node_modules/jest-circus/build/jestAdapterInit.js:996:5)
    at _runTestsForDescribeBlockOnce (/shop/node_modules/jest-circus/build/jestAdapterInit.js:1008:11)
    at _runTestsForDescribeBlock (/shop/node_modules/jest-circus/build/jestAdapterInit.js:824:5)
    at _runTestsForDescribeBlockOnce (/shop/node_modules/jest-circus/build/jestAdapterInit.js:1003:11)
    at _runTestsForDescribeBlock (/shop/node_modules/jest-circus/build/jestAdapterInit.js:824:5)
    at run (/shop/node_modules/jest-circus/build/jestAdapterInit.js:789:3)
    at runAndTransformResultsToJestFormat (/shop/node_modules/jest-circus/build/jestAdapterInit.js:2300:21)
    at jestAdapter (/shop/node_modules/jest-circus/build/runner.js:111:19)
    at runTestInternal (/shop/node_modules/jest-runner/build/index.js:247:16)
    at runTest (/shop/node_modules/jest-runner/build/index.js:315:7)</failure>
    </testcase>
  </testsuite>
</testsuites>