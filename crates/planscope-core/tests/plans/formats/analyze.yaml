- Plan: 
    Node Type: "Limit"
    Parallel Aware: false
    Async Capable: false
    Startup Cost: 1820.28
    Total Cost: 1820.29
    Plan Rows: 5
    Plan Width: 20
    Actual Startup Time: 2.143
    Actual Total Time: 2.150
    Actual Rows: 0.00
    Actual Loops: 1
    Disabled: false
    Shared Hit Blocks: 956
    Shared Read Blocks: 0
    Shared Dirtied Blocks: 0
    Shared Written Blocks: 0
    Local Hit Blocks: 0
    Local Read Blocks: 0
    Local Dirtied Blocks: 0
    Local Written Blocks: 0
    Temp Read Blocks: 0
    Temp Written Blocks: 0
    Plans: 
      - Node Type: "Aggregate"
        Strategy: "Mixed"
        Partial Mode: "Simple"
        Parent Relationship: "InitPlan"
        Subplan Name: "CTE heavy"
        Parallel Aware: false
        Async Capable: false
        Startup Cost: 25.46
        Total Cost: 615.82
        Plan Rows: 293
        Plan Width: 12
        Actual Startup Time: 0.805
        Actual Total Time: 0.834
        Actual Rows: 300.00
        Actual Loops: 1
        Disabled: false
        Grouping Sets: 
          - Hash Keys: 
              - ["box.shelf_id"]
          - Group Keys: 
              - []
        Planned Partitions: 0
        HashAgg Batches: 1
        Peak Memory Usage: 56
        Disk Usage: 0
        Shared Hit Blocks: 212
        Shared Read Blocks: 0
        Shared Dirtied Blocks: 0
        Shared Written Blocks: 0
        Local Hit Blocks: 0
        Local Read Blocks: 0
        Local Dirtied Blocks: 0
        Local Written Blocks: 0
        Temp Read Blocks: 0
        Temp Written Blocks: 0
        Plans: 
          - Node Type: "Bitmap Heap Scan"
            Parent Relationship: "Outer"
            Parallel Aware: false
            Async Capable: false
            Relation Name: "box"
            Alias: "box"
            Startup Cost: 25.46
            Total Cost: 604.59
            Plan Rows: 1107
            Plan Width: 8
            Actual Startup Time: 0.079
            Actual Total Time: 0.631
            Actual Rows: 1097.00
            Actual Loops: 1
            Disabled: false
            Recheck Cond: "((id < 900) OR (shelf_id = 7))"
            Rows Removed by Index Recheck: 0
            Exact Heap Blocks: 206
            Lossy Heap Blocks: 0
            Shared Hit Blocks: 212
            Shared Read Blocks: 0
            Shared Dirtied Blocks: 0
            Shared Written Blocks: 0
            Local Hit Blocks: 0
            Local Read Blocks: 0
            Local Dirtied Blocks: 0
            Local Written Blocks: 0
            Temp Read Blocks: 0
            Temp Written Blocks: 0
            Plans: 
              - Node Type: "BitmapOr"
                Parent Relationship: "Outer"
                Parallel Aware: false
                Async Capable: false
                Startup Cost: 25.46
                Total Cost: 25.46
                Plan Rows: 1110
                Plan Width: 0
                Actual Startup Time: 0.053
                Actual Total Time: 0.054
                Actual Rows: 0.00
                Actual Loops: 1
                Disabled: false
                Shared Hit Blocks: 6
                Shared Read Blocks: 0
                Shared Dirtied Blocks: 0
                Shared Written Blocks: 0
                Local Hit Blocks: 0
                Local Read Blocks: 0
                Local Dirtied Blocks: 0
                Local Written Blocks: 0
                Temp Read Blocks: 0
                Temp Written Blocks: 0
                Plans: 
                  - Node Type: "Bitmap Index Scan"
                    Parent Relationship: "Member"
                    Parallel Aware: false
                    Async Capable: false
                    Index Name: "box_pkey"
                    Startup Cost: 0.00
                    Total Cost: 19.11
                    Plan Rows: 910
                    Plan Width: 0
                    Actual Startup Time: 0.042
                    Actual Total Time: 0.042
                    Actual Rows: 899.00
                    Actual Loops: 1
                    Disabled: false
                    Index Cond: "(id < 900)"
                    Index Searches: 1
                    Shared Hit Blocks: 4
                    Shared Read Blocks: 0
                    Shared Dirtied Blocks: 0
                    Shared Written Blocks: 0
                    Local Hit Blocks: 0
                    Local Read Blocks: 0
                    Local Dirtied Blocks: 0
                    Local Written Blocks: 0
                    Temp Read Blocks: 0
                    Temp Written Blocks: 0
                  - Node Type: "Bitmap Index Scan"
                    Parent Relationship: "Member"
                    Parallel Aware: false
                    Async Capable: false
                    Index Name: "box_shelf"
                    Startup Cost: 0.00
                    Total Cost: 5.79
                    Plan Rows: 200
                    Plan Width: 0
                    Actual Startup Time: 0.011
                    Actual Total Time: 0.011
                    Actual Rows: 201.00
                    Actual Loops: 1
                    Disabled: false
                    Index Cond: "(shelf_id = 7)"
                    Index Searches: 1
                    Shared Hit Blocks: 2
                    Shared Read Blocks: 0
                    Shared Dirtied Blocks: 0
                    Shared Written Blocks: 0
                    Local Hit Blocks: 0
                    Local Read Blocks: 0
                    Local Dirtied Blocks: 0
                    Local Written Blocks: 0
                    Temp Read Blocks: 0
                    Temp Written Blocks: 0
      - Node Type: "Aggregate"
        Strategy: "Plain"
        Partial Mode: "Simple"
        Parent Relationship: "InitPlan"
        Subplan Name: "InitPlan 2"
        Parallel Aware: false
        Async Capable: false
        Startup Cost: 6.59
        Total Cost: 6.61
        Plan Rows: 1
        Plan Width: 8
        Actual Startup Time: 0.904
        Actual Total Time: 0.904
        Actual Rows: 1.00
        Actual Loops: 1
        Disabled: false
        Shared Hit Blocks: 212
        Shared Read Blocks: 0
        Shared Dirtied Blocks: 0
        Shared Written Blocks: 0
        Local Hit Blocks: 0
        Local Read Blocks: 0
        Local Dirtied Blocks: 0
        Local Written Blocks: 0
        Temp Read Blocks: 0
        Temp Written Blocks: 0
        Plans: 
          - Node Type: "CTE Scan"
            Parent Relationship: "Outer"
            Parallel Aware: false
            Async Capable: false
            CTE Name: "heavy"
            Alias: "heavy"
            Startup Cost: 0.00
            Total Cost: 5.86
            Plan Rows: 293
            Plan Width: 8
            Actual Startup Time: 0.806
            Actual Total Time: 0.886
            Actual Rows: 300.00
            Actual Loops: 1
            Disabled: false
            Storage: "Memory"
            Maximum Storage: 28
            Shared Hit Blocks: 212
            Shared Read Blocks: 0
            Shared Dirtied Blocks: 0
            Shared Written Blocks: 0
            Local Hit Blocks: 0
            Local Read Blocks: 0
            Local Dirtied Blocks: 0
            Local Written Blocks: 0
            Temp Read Blocks: 0
            Temp Written Blocks: 0
      - Node Type: "Sort"
        Parent Relationship: "Outer"
        Parallel Aware: false
        Async Capable: false
        Startup Cost: 1197.85
        Total Cost: 1197.98
        Plan Rows: 50
        Plan Width: 20
        Actual Startup Time: 2.142
        Actual Total Time: 2.144
        Actual Rows: 0.00
        Actual Loops: 1
        Disabled: false
        Sort Key: 
          - "(rank() OVER w1)"
        Sort Method: "quicksort"
        Sort Space Used: 25
        Sort Space Type: "Memory"
        Shared Hit Blocks: 956
        Shared Read Blocks: 0
        Shared Dirtied Blocks: 0
        Shared Written Blocks: 0
        Local Hit Blocks: 0
        Local Read Blocks: 0
        Local Dirtied Blocks: 0
        Local Written Blocks: 0
        Temp Read Blocks: 0
        Temp Written Blocks: 0
        Plans: 
          - Node Type: "WindowAgg"
            Parent Relationship: "Outer"
            Parallel Aware: false
            Async Capable: false
            Startup Cost: 1196.04
            Total Cost: 1197.02
            Plan Rows: 50
            Plan Width: 20
            Actual Startup Time: 2.122
            Actual Total Time: 2.123
            Actual Rows: 0.00
            Actual Loops: 1
            Disabled: false
            Window: "w1 AS (PARTITION BY s.aisle ORDER BY h.total ROWS UNBOUNDED PRECEDING)"
            Shared Hit Blocks: 953
            Shared Read Blocks: 0
            Shared Dirtied Blocks: 0
            Shared Written Blocks: 0
            Local Hit Blocks: 0
            Local Read Blocks: 0
            Local Dirtied Blocks: 0
            Local Written Blocks: 0
            Temp Read Blocks: 0
            Temp Written Blocks: 0
            Plans: 
              - Node Type: "Sort"
                Parent Relationship: "Outer"
                Parallel Aware: false
                Async Capable: false
                Startup Cost: 1196.02
                Total Cost: 1196.15
                Plan Rows: 50
                Plan Width: 12
                Actual Startup Time: 2.121
                Actual Total Time: 2.122
                Actual Rows: 0.00
                Actual Loops: 1
                Disabled: false
                Sort Key: 
                  - "s.aisle"
                  - "h.total DESC"
                Sort Method: "quicksort"
                Sort Space Used: 25
                Sort Space Type: "Memory"
                Shared Hit Blocks: 953
                Shared Read Blocks: 0
                Shared Dirtied Blocks: 0
                Shared Written Blocks: 0
                Local Hit Blocks: 0
                Local Read Blocks: 0
                Local Dirtied Blocks: 0
                Local Written Blocks: 0
                Temp Read Blocks: 0
                Temp Written Blocks: 0
                Plans: 
                  - Node Type: "Hash Join"
                    Parent Relationship: "Outer"
                    Parallel Aware: false
                    Async Capable: false
                    Join Type: "Left"
                    Startup Cost: 349.69
                    Total Cost: 1194.61
                    Plan Rows: 50
                    Plan Width: 12
                    Actual Startup Time: 2.093
                    Actual Total Time: 2.094
                    Actual Rows: 0.00
                    Actual Loops: 1
                    Disabled: false
                    Inner Unique: false
                    Hash Cond: "(s.id = h.shelf_id)"
                    Shared Hit Blocks: 950
                    Shared Read Blocks: 0
                    Shared Dirtied Blocks: 0
                    Shared Written Blocks: 0
                    Local Hit Blocks: 0
                    Local Read Blocks: 0
                    Local Dirtied Blocks: 0
                    Local Written Blocks: 0
                    Temp Read Blocks: 0
                    Temp Written Blocks: 0
                    Plans: 
                      - Node Type: "Index Scan"
                        Parent Relationship: "Outer"
                        Parallel Aware: false
                        Async Capable: false
                        Scan Direction: "Forward"
                        Index Name: "shelf_pkey"
                        Relation Name: "shelf"
                        Alias: "s"
                        Startup Cost: 340.16
                        Total Cost: 1182.66
                        Plan Rows: 50
                        Plan Width: 8
                        Actual Startup Time: 2.093
                        Actual Total Time: 2.093
                        Actual Rows: 0.00
                        Actual Loops: 1
                        Disabled: false
                        Index Cond: "(id > (InitPlan 2).col1)"
                        Rows Removed by Index Recheck: 0
                        Filter: "((NOT (ANY (aisle = (hashed SubPlan 3).col1))) AND (id <> (SubPlan 4)))"
                        Rows Removed by Filter: 300
                        Index Searches: 1
                        Shared Hit Blocks: 950
                        Shared Read Blocks: 0
                        Shared Dirtied Blocks: 0
                        Shared Written Blocks: 0
                        Local Hit Blocks: 0
                        Local Read Blocks: 0
                        Local Dirtied Blocks: 0
                        Local Written Blocks: 0
                        Temp Read Blocks: 0
                        Temp Written Blocks: 0
                        Plans: 
                          - Node Type: "Append"
                            Parent Relationship: "SubPlan"
                            Subplan Name: "SubPlan 3"
                            Parallel Aware: false
                            Async Capable: false
                            Startup Cost: 0.00
                            Total Cost: 340.01
                            Plan Rows: 2
                            Plan Width: 4
                            Actual Startup Time: 0.008
                            Actual Total Time: 0.772
                            Actual Rows: 2.00
                            Actual Loops: 1
                            Disabled: false
                            Shared Hit Blocks: 90
                            Shared Read Blocks: 0
                            Shared Dirtied Blocks: 0
                            Shared Written Blocks: 0
                            Local Hit Blocks: 0
                            Local Read Blocks: 0
                            Local Dirtied Blocks: 0
                            Local Written Blocks: 0
                            Temp Read Blocks: 0
                            Temp Written Blocks: 0
                            Subplans Removed: 0
                            Plans: 
                              - Node Type: "Seq Scan"
                                Parent Relationship: "Member"
                                Parallel Aware: false
                                Async Capable: false
                                Relation Name: "tick_a"
                                Alias: "tick_1"
                                Startup Cost: 0.00
                                Total Cost: 170.00
                                Plan Rows: 1
                                Plan Width: 4
                                Actual Startup Time: 0.008
                                Actual Total Time: 0.399
                                Actual Rows: 2.00
                                Actual Loops: 1
                                Disabled: false
                                Filter: "(v < 3)"
                                Rows Removed by Filter: 9998
                                Shared Hit Blocks: 45
                                Shared Read Blocks: 0
                                Shared Dirtied Blocks: 0
                                Shared Written Blocks: 0
                                Local Hit Blocks: 0
                                Local Read Blocks: 0
                                Local Dirtied Blocks: 0
                                Local Written Blocks: 0
                                Temp Read Blocks: 0
                                Temp Written Blocks: 0
                              - Node Type: "Seq Scan"
                                Parent Relationship: "Member"
                                Parallel Aware: false
                                Async Capable: false
                                Relation Name: "tick_b"
                                Alias: "tick_2"
                                Startup Cost: 0.00
                                Total Cost: 170.00
                                Plan Rows: 1
                                Plan Width: 4
                                Actual Startup Time: 0.372
                                Actual Total Time: 0.372
                                Actual Rows: 0.00
                                Actual Loops: 1
                                Disabled: false
                                Filter: "(v < 3)"
                                Rows Removed by Filter: 10000
                                Shared Hit Blocks: 45
                                Shared Read Blocks: 0
                                Shared Dirtied Blocks: 0
                                Shared Written Blocks: 0
                                Local Hit Blocks: 0
                                Local Read Blocks: 0
                                Local Dirtied Blocks: 0
                                Local Written Blocks: 0
                                Temp Read Blocks: 0
                                Temp Written Blocks: 0
                          - Node Type: "Aggregate"
                            Strategy: "Plain"
                            Partial Mode: "Simple"
                            Parent Relationship: "SubPlan"
                            Subplan Name: "SubPlan 4"
                            Parallel Aware: false
                            Async Capable: false
                            Startup Cost: 8.31
                            Total Cost: 8.32
                            Plan Rows: 1
                            Plan Width: 4
                            Actual Startup Time: 0.001
                            Actual Total Time: 0.001
                            Actual Rows: 1.00
                            Actual Loops: 214
                            Disabled: false
                            Shared Hit Blocks: 642
                            Shared Read Blocks: 0
                            Shared Dirtied Blocks: 0
                            Shared Written Blocks: 0
                            Local Hit Blocks: 0
                            Local Read Blocks: 0
                            Local Dirtied Blocks: 0
                            Local Written Blocks: 0
                            Temp Read Blocks: 0
                            Temp Written Blocks: 0
                            Plans: 
                              - Node Type: "Index Scan"
                                Parent Relationship: "Outer"
                                Parallel Aware: false
                                Async Capable: false
                                Scan Direction: "Forward"
                                Index Name: "box_pkey"
                                Relation Name: "box"
                                Alias: "b"
                                Startup Cost: 0.29
                                Total Cost: 8.31
                                Plan Rows: 1
                                Plan Width: 4
                                Actual Startup Time: 0.001
                                Actual Total Time: 0.001
                                Actual Rows: 1.00
                                Actual Loops: 214
                                Disabled: false
                                Index Cond: "(id = s.id)"
                                Rows Removed by Index Recheck: 0
                                Filter: "(label <> 'it''s, \"x\"'::text)"
                                Rows Removed by Filter: 0
                                Index Searches: 214
                                Shared Hit Blocks: 642
                                Shared Read Blocks: 0
                                Shared Dirtied Blocks: 0
                                Shared Written Blocks: 0
                                Local Hit Blocks: 0
                                Local Read Blocks: 0
                                Local Dirtied Blocks: 0
                                Local Written Blocks: 0
                                Temp Read Blocks: 0
                                Temp Written Blocks: 0
                      - Node Type: "Hash"
                        Parent Relationship: "Inner"
                        Parallel Aware: false
                        Async Capable: false
                        Startup Cost: 5.86
                        Total Cost: 5.86
                        Plan Rows: 293
                        Plan Width: 12
                        Actual Startup Time: 0.000
                        Actual Total Time: 0.000
                        Actual Rows: 0
                        Actual Loops: 0
                        Disabled: false
                        Shared Hit Blocks: 0
                        Shared Read Blocks: 0
                        Shared Dirtied Blocks: 0
                        Shared Written Blocks: 0
                        Local Hit Blocks: 0
                        Local Read Blocks: 0
                        Local Dirtied Blocks: 0
                        Local Written Blocks: 0
                        Temp Read Blocks: 0
                        Temp Written Blocks: 0
                        Plans: 
                          - Node Type: "CTE Scan"
                            Parent Relationship: "Outer"
                            Parallel Aware: false
                            Async Capable: false
                            CTE Name: "heavy"
                            Alias: "h"
                            Startup Cost: 0.00
                            Total Cost: 5.86
                            Plan Rows: 293
                            Plan Width: 12
                            Actual Startup Time: 0.000
                            Actual Total Time: 0.000
                            Actual Rows: 0
                            Actual Loops: 0
                            Disabled: false
                            Storage: "Memory"
                            Maximum Storage: 28
                            Shared Hit Blocks: 0
                            Shared Read Blocks: 0
                            Shared Dirtied Blocks: 0
                            Shared Written Blocks: 0
                            Local Hit Blocks: 0
                            Local Read Blocks: 0
                            Local Dirtied Blocks: 0
                            Local Written Blocks: 0
                            Temp Read Blocks: 0
                            Temp Written Blocks: 0
  Planning: 
    Shared Hit Blocks: 239
    Shared Read Blocks: 0
    Shared Dirtied Blocks: 0
    Shared Written Blocks: 0
    Local Hit Blocks: 0
    Local Read Blocks: 0
    Local Dirtied Blocks: 0
    Local Written Blocks: 0
    Temp Read Blocks: 0
    Temp Written Blocks: 0
  Planning Time: 0.853
  Triggers: 
  Execution Time: 2.362
