// Accesses through tables of every page size, near each other so that they hit, or a cache's reach
// apart so that they evict each other, and some of linear regions. The tables change between
// rounds.
module nic_translator_tb
  import nic_port_pkg::*;
  import nic_pkg::*;
  import tb_pkg::*;
  import tb_memory_pkg::*;
(
    input logic clk_i
);
  typedef logic [15:0] item_t;
  typedef logic [$bits(access_t)+$bits(item_t)-1:0] question_t;
  typedef logic [$bits(piece_t)+$bits(item_t)-1:0] answer_t;

  logic rst_i, valid_i, ready_o, request_valid_o, request_ready_i, completion_valid_i;
  logic valid_o, ready_i, idle_o;
  setup_t setup_i;
  access_t access_i;
  item_t item_i, item_o;
  read_request_t request_o, requests[1];
  dma_completion_t completion_i;
  piece_t piece_o;

  assign requests[0] = request_o;

  nic_translator #(.T(item_t)) u_dut (.*);
  tb_run #(.LeastSeen(2000)) u_run (clk_i, rst_i, idle_o, '0);
  tb_host u_host (clk_i, setup_i);
  tb_source #(question_t) u_in (clk_i, valid_i, ready_o, {access_i, item_i});
  tb_reads u_bus (
      clk_i, request_valid_o, request_ready_i, requests, completion_valid_i, completion_i
  );
  tb_sink #(answer_t) u_out (clk_i, valid_o, ready_i, {item_o, piece_o});

  mapping_t mappings[4];
  int translations = 0;

  function automatic void add_access();
    item_t item = item_t'($urandom);
    access_t access = {one_in(8), 13'(pick_length(4096)), 48'd0, mappings[pick(0, 3)]};
    int page = pick(0, 20) + (one_in(4) ? 8 * PageCacheLines << pick(0, 6) : 0);
    int left;
    logic is_linear = one_in(8);
    logic [63:0] address = (64'(page) + 1) << access.mapping.page_order;
    address -= 64'(pick(1, one_in(3) ? 1 << access.mapping.page_order : 4096));
    if (one_in(10)) access.length = '0;
    if (one_in(4) && address[11:0] != '0) begin
      access.length = 13'(pick(4095, 4097)) - 13'(address[11:0]);
    end
    access.address = address_t'(address);
    if (is_linear) access.mapping = {5'd0, 52'(noise()), 6'd0};
    if (access.skip) access.mapping = mapping_t'(noise());
    u_in.put({access, item});
    left = int'(access.length);
    for (int piece = 0; piece == 0 || left > 0; piece++) begin
      place_t place = access.skip ? {1'b0, address} : !is_linear ?
          translate(access.mapping, address) :
              {1'b0, 64 * 64'(access.mapping.page_table) + address};
      int room = 4096 - int'(address[11:0]), length = left < room ? left : room;
      piece_t care = '1;
      if (access.skip || place.fault) care.address = 64'hfff;
      if (place.fault) place.address = address;
      u_out.want({item, piece == 0, length == left, place.fault, 13'(length),
                  place.address}, {16'hffff, care});
      translations += int'(!access.skip && !is_linear);
      address += 64'(length);
      left -= length;
    end
  endfunction

  always @(posedge clk_i) begin
    if (begins) begin
      for (int i = 0; i < 4; i++) begin
        automatic int order = i < 2 ? 12 : pick(13, 30);
        if (round == 1 || i == 3) mappings[i] = {5'(order), 58'(pick_page_table(order) >> 6)};
      end
      has_faults = round % 2 == 0;
      generation++;
      if (round > 1) u_host.forget_pages();
      repeat (200) add_access();
    end
    if (settled) check(2 * u_bus.requests <= translations, "most translations hit the cache");
  end
endmodule
