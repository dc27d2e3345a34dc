<?xml version="1.0" encoding="utf-8"?>
<dsql_query number_nodes="1" number_distributions="60" number_distributions_per_node="60">
  <sql>SELECT TOP 5 c.Name, SUM(o.Total) FROM …</sql>
  <dsql_operations total_cost="1.5" total_number_operations="5">
    <dsql_operation operation_type="RND_ID">
      <identifier>TEMP_ID_7</identifier>
    </dsql_operation>
    <dsql_operation operation_type="ON">
      <sql_operations>
        <sql_operation type="statement">CREATE TABLE [qtabledb].[dbo].[TEMP_ID_7] ([Id] INT, [Name] NVARCHAR(40))</sql_operation>
      </sql_operations>
    </dsql_operation>
    <dsql_operation operation_type="BROADCAST_MOVE">
      <operation_cost cost="1.5" accumulative_cost="1.5" average_rowsize="44" output_rows="20" />
      <source_statement>SELECT [T1_1].[Id] AS [Id], [T1_1].[Name] AS [Name] FROM [shop].[dbo].[Customers] AS T1_1 WHERE ([T1_1].[City] = N'Oslo')
OPTION (MAXDOP 2)</source_statement>
      <destination_table>[TEMP_ID_7]</destination_table>
    </dsql_operation>
    <dsql_operation operation_type="RETURN">
      <select>SELECT TOP (CAST ((5) AS BIGINT)) [T1_1].[Name] AS [Name], [T1_1].[col] AS [col] FROM (SELECT SUM([T2_2].[Total]) AS [col], [T2_1].[Name] AS [Name] FROM [qtabledb].[dbo].[TEMP_ID_7] AS T2_1 LEFT OUTER JOIN
[shop].[dbo].[Orders] AS T2_2
ON ([T2_1].[Id] = [T2_2].[CustomerId]) WHERE NOT EXISTS (SELECT 1 AS [col] FROM [shop].[dbo].[Refunds] AS T3_1 WHERE [T3_1].[OrderId] = [T2_2].[Id]) GROUP BY [T2_1].[Name]) AS T1_1 ORDER BY [T1_1].[col] DESC</select>
    </dsql_operation>
    <dsql_operation operation_type="ON">
      <sql_operations>
        <sql_operation type="statement">DROP TABLE [qtabledb].[dbo].[TEMP_ID_7]</sql_operation>
      </sql_operations>
    </dsql_operation>
  </dsql_operations>
</dsql_query>
