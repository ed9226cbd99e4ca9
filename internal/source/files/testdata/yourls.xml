<?xml version="1.0" encoding="UTF-8"?>
<redirection>
  <module name="YOURLS" id="1" type="wp">
    <group id="1" name="Redirections" status="enabled" position="0" tracking="1">
      <item id="abc" position="0" status="enabled">
        <source>/abc/</source>
        <title>Café &amp; tea</title>
        <ip>192.0.2.1</ip>
        <match type="url" regex="0"></match>
        <action type="url" code="301">https://example.com/a?x=1&amp;y=2</action>
        <statistic count="12" access="2021-03-04 05:06:07"/>
      </item>
    </group>
  </module>
</redirection>
