<?xml version="1.0" encoding="UTF-8"?>
<testsuites>
  <testsuite name="opfuzz campaign" tests="2" failures="1" errors="0" skipped="0" time="0.959">
    <testcase classname="total.c" name="total.wrong-value.needs-size" time="0.000"><failure message="new: y[] is 0 (0x00000000), but should be 1 (0x3f800000)">wrong on ordinary inputs
opfuzz explain campaign/findings/total.wrong-value.needs-size/case.json</failure></testcase>
    <testcase classname="total.c" name="total was checked" time="0.959"><system-out>
total: 0% of the elements were open, and not checked; the median set was 0 to 1 ulp wide, and the 99th percentile 0 to 1</system-out></testcase>
  </testsuite>
</testsuites>
