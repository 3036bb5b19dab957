// What the load/store windows and the application block add to the card's edge, and share.
package nic_platform_pkg;

  // ---- The BAR of windows. An access is an aligned 8 bytes, and is taken at once, so there is no
  // ready. A load is answered two cycles later, and has no data to give.
  typedef struct packed {
    logic        write;
    logic [29:3] address;
    logic [7:0]  strobes;
    logic [63:0] data;
  } window_access_t;

  // ---- The AXI4 slave port. It has no use for the signals that are left out, and so answers an
  // exclusive access with OKAY, as a slave without monitors must.
  typedef logic [7:0] load_store_id_t;

  typedef struct packed {
    logic [5:0]  window;
    logic [3:0]  pane;
    logic [35:0] offset;  // from where the pane is aimed
  } load_store_address_t;

  typedef struct packed {
    logic                valid;
    load_store_id_t      id;
    load_store_address_t addr;
    logic [7:0]          len;
    logic [2:0]          size;
    logic [1:0]          burst;
  } load_store_burst_t;

  typedef struct packed {
    load_store_burst_t   ar;
    logic                rready;
    load_store_burst_t   aw;
    logic                wvalid;
    logic [63:0]         wstrb;
    nic_port_pkg::line_t wdata;
    logic                bready;
  } load_store_in_t;

  typedef struct packed {
    logic                arready;
    logic                rvalid;
    load_store_id_t      rid;
    logic [1:0]          rresp;
    logic                rlast;
    nic_port_pkg::line_t rdata;
    logic                awready;
    logic                wready;
    logic                bvalid;
    load_store_id_t      bid;
    logic [1:0]          bresp;
  } load_store_out_t;

  // A build without one of the options uses only some of these.
  /* verilator lint_off UNUSEDPARAM */
  localparam logic [1:0] ResponseOkay = 2'd0;
  localparam logic [1:0] ResponseSlaveError = 2'd2;
  localparam logic [1:0] ResponseDecodeError = 2'd3;

  // ---- Whose a direct request is, by the top of its ticket; and the application's DMA tags.
  localparam logic [1:0] TicketsOfLoads = 2'b00;
  localparam logic [1:0] TicketsOfStores = 2'b01;
  localparam logic TicketsOfApplication = 1'b1;
  localparam logic [7:0] FirstApplicationTag = 8'h90;  // of 16
  /* verilator lint_on UNUSEDPARAM */

  // ---- An 8-byte access to the first BAR, at its address there.
  typedef struct packed {
    logic        write;
    logic [22:0] address;
    logic [63:0] value;
  } register_access_t;

  // A store to a window's aims.
  typedef struct packed {
    logic              valid;
    logic [5:0]        window;
    logic [3:0]        pane;
    nic_abi_pkg::aim_t aim;
  } aiming_t;

  // The lowest bit that is set, or 7.
  function automatic logic [2:0] lowest_of_8(logic [7:0] bits);
    lowest_of_8 = 3'd7;
    for (int i = 7; i >= 0; i--) if (bits[i]) lowest_of_8 = 3'(i);
  endfunction

  // The lowest bit that is set, or 63. It is a tree, to keep the path short.
  function automatic logic [5:0] lowest_of_64(logic [7:0][7:0] bits);
    logic [7:0] any;
    logic [7:0][2:0] lowest;
    for (int i = 0; i < 8; i++) begin
      any[i] = bits[i] != '0;
      lowest[i] = lowest_of_8(bits[i]);
    end
    return {lowest_of_8(any), lowest[lowest_of_8(any)]};
  endfunction

endpackage
